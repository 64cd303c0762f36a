#include "entry_removal.hpp"

#include <algorithm>

#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "patchset/project/rewrite/document_edit.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;

/// Maps where each stretch of text starts to where it ends.
using Stretches = std::map<std::size_t, std::size_t>;

/// Gives the lines of the replaced entries of a block list, each with its own comment.
Stretches lines_of(const Node& list, std::span<const Entry* const> replaced, const std::set<std::string>& headings) {
  const yaml::Lines lines(list.source->text());
  const std::vector<yaml::Block> blocks = yaml::find_blocks(list, yaml::written_children(list), 0);
  Stretches stretches;
  for (std::size_t i = 0; i < replaced.size(); ++i) {
    if (replaced[i] == nullptr) continue;
    const std::string comment = dedented(replaced[i]->comment(), std::string::npos);
    std::size_t start = lines.line_start(blocks[i].begin);
    for (std::ptrdiff_t left = headings.contains(comment) ? 0 : count_lines(comment); left > 0; --left) {
      const std::size_t above = lines.line_start(lines.before_break(start));
      if (lines.at(lines.skip_blanks(above)) == '#') start = above;
    }
    stretches[start] = blocks[i].tail;
  }
  return stretches;
}

/// A blank line that set an entry apart goes with it, where it would be doubled, or would start or end the list.
void erase_lines(std::string& text, std::size_t start, std::size_t end, bool is_first) {
  const yaml::Lines lines(text);
  const std::size_t above = lines.line_start(lines.before_break(start));
  if (yaml::is_break(lines.at(lines.skip_blanks(end)))) {
    if (yaml::is_break(lines.at(lines.skip_blanks(above)))) {
      start = above;
    } else if (is_first) {
      end = lines.next_line(end);
    }
  }
  text.erase(start, end - start);
}

}  // namespace

Remainder without_replaced_entries(const Move& move) {
  const SourceText& source = *move.list_file->file->stream.source;
  const Node& document = move.list_file->directory->document;
  const std::set<const Entry*> replaced = move.replaced();
  Remainder remainder{std::string(source.text())};
  Stretches erased;
  std::set<std::size_t> firsts;
  std::map<std::string_view, std::vector<const Entry*>> in_brackets;
  for (const std::string_view field : move.list_file->fields) {
    const Node list = document[field];
    std::vector<const Entry*> entries;
    for (const Node& item : list.items()) {
      const auto found =
          std::ranges::find_if(replaced, [&](const Entry* each) { return yaml::same_span(each->written, item); });
      entries.push_back(found != replaced.end() ? *found : nullptr);
    }
    const bool is_emptied = std::ranges::count(entries, nullptr) == 0;
    if (is_emptied) remainder.emptied_fields.push_back(field);
    if (!yaml::is_block_collection(list)) {
      if (!is_emptied) in_brackets[field] = entries;
      continue;
    }
    Stretches stretches = lines_of(list, entries, move.headings_that_stay);
    if (!is_emptied) {
      if (entries.front() != nullptr) firsts.insert(stretches.begin()->first);
      erased.merge(stretches);
      continue;
    }
    const FieldLines place = FieldLines::of(document, field);
    stretches[place.end] = place.end;
    std::size_t done = place.begin;
    for (const auto& [start, end] : stretches) {
      for (const std::string_view comment : comments_in(source, {&document, 1}, done, start))
        remainder.comments.append(comment).append("\n");
      done = end;
    }
  }
  for (auto each = erased.rbegin(); each != erased.rend(); ++each)
    erase_lines(remainder.text, each->first, each->second, firsts.contains(each->first));

  DocumentEdit edit(source.name(), std::move(remainder.text));
  for (const auto& [field, entries] : in_brackets) {
    const Node list = edit.root()[field];
    std::vector<Node> items;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i] == nullptr) items.push_back(list.items()[i]);
    }
    edit.set_root(yaml::set(edit.arena(), edit.root(), field, yaml::with_items(edit.arena(), list, items)));
  }
  remainder.text = edit.text();
  return remainder;
}

}  // namespace patchset::commands::migrate
