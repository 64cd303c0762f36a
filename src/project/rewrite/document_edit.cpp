#include "patchset/project/rewrite/document_edit.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::rewrite {

using yaml::Node;

namespace {

/// Passes list items that are commented out, if the line at `at` starts one right below a line with text.
std::size_t after_disabled_items(std::string_view text, std::size_t at) {
  static const RE2 kItems(R"( *#+ *- .*\n?(?: *#+(?: *- |  ).*\n?)*)", RE2::Latin1);
  const yaml::Lines lines(text);
  if (at == 0 || yaml::is_break(lines.at(lines.line_start(lines.before_break(at))))) return at;
  re2::StringPiece rest(text.data() + at, text.size() - at);
  return RE2::Consume(&rest, kItems) ? text.size() - rest.size() : at;
}

/// Adds the aliases on or below a node, in the order in which they are written.
void add_aliases(const Node& node, std::vector<Node>& aliases) {
  if (node.has(yaml::kAlias)) return aliases.push_back(node);
  if (!node.is_collection() || !node.has(yaml::kLinked)) return;
  for (const auto& [key, value] : yaml::written_children(node)) add_aliases(value, aliases);
}

}  // namespace

FieldLines FieldLines::of(const Node& map, std::string_view field) {
  const std::vector<yaml::MapEntry> children = yaml::written_children(map);
  const auto found = std::ranges::find_if(children, [&](const auto& each) { return each.key.text() == field; });
  if (found == children.end() || yaml::repeated_key(map, field).exists()) {
    throw Error(Code::NotMigrated, map[field].where(), "its `" + std::string(field) + "` is not written exactly once",
                "write the field out, in one piece");
  }
  const yaml::Lines lines(map.source->text());
  const yaml::Block block = yaml::find_blocks(map, children, lines.line_start(map.begin))[found - children.begin()];
  const std::string_view text = map.source->text();
  return {after_disabled_items(text, block.head), lines.line_start(block.begin),
          after_disabled_items(text, block.tail)};
}

DocumentEdit::DocumentEdit(std::string name, std::string text) : name_(std::move(name)) { read(std::move(text)); }

void DocumentEdit::read(std::string text) {
  stream_ = yaml::parse(name_, std::move(text), arena_);
  root_ = roots_of(stream_).at(0);
}

void DocumentEdit::set_root(const Node& root) {
  std::vector<Node> roots;
  for (const yaml::Document& each : stream_.documents)
    roots.push_back(yaml::shared(each.root, root_) ? root : each.root);
  read(yaml::Rendered(stream_, roots).str());
}

void DocumentEdit::add(std::string_view field, const std::string& item, std::string_view ahead_of, ListEnd end) {
  const Node fresh = roots_of(yaml::parse(name_, "-\n" + indented(item, 2), arena_)).at(0);
  const Node list = root_[field];
  if (!list.items().empty()) {
    std::vector<Node> items(list.items().begin(), list.items().end());
    items.insert(end == ListEnd::Front ? items.begin() : items.end(), fresh.items()[0]);
    return set_root(yaml::set(arena_, root_, field, yaml::with_items(arena_, list, items)));
  }
  if (list.exists() || !root_[ahead_of].exists()) return set_root(yaml::set(arena_, root_, field, fresh));

  if (yaml::is_block_collection(root_)) {
    const yaml::Layout layout = yaml::layout_of(root_, {});
    const std::string lines =
        std::string(field) + ":\n" + indented(block_text("", fresh.items()[0]), layout.list_indent);
    const std::size_t column = yaml::Lines(stream_.source->text()).column(root_.find(ahead_of)->key.begin);
    return read(text().insert(FieldLines::of(root_, ahead_of).begin,
                              with_line_breaks(indented(lines, column), layout.line_break)));
  }
  set_root(yaml::set(arena_, root_, field, fresh));
}

void DocumentEdit::replace(std::string_view field, const std::string& lines) {
  const FieldLines place = FieldLines::of(root_, field);
  const yaml::Lines old(stream_.source->text());
  const std::string fitted = indented(lines, old.column(root_.find(field)->key.begin));
  read(text().replace(place.begin, place.end - place.begin, with_line_breaks(fitted, old.line_break(place.key))));
}

void DocumentEdit::write_out_aliases_to(std::span<const std::string_view> fields) {
  std::string changed = text();
  std::string leaving;
  for (const std::string_view field : fields)
    leaving += changed.substr(root_[field].begin, root_[field].end - root_[field].begin);
  std::vector<Node> aliases;
  for (const auto& [key, value] : yaml::written_children(root_)) {
    if (std::ranges::count(fields, key.text()) == 0) add_aliases(value, aliases);
  }
  for (auto alias = aliases.rbegin(); alias != aliases.rend(); ++alias) {
    const std::size_t length = alias->end - alias->begin;
    if (leaving.find("&" + changed.substr(alias->begin + 1, length - 1)) != std::string::npos)
      changed.replace(alias->begin, length, yaml::canonical_json(*alias));
  }
  read(std::move(changed));
}

void DocumentEdit::remove(std::string_view field) {
  if (!yaml::is_block_collection(root_)) return set_root(yaml::set(arena_, root_, field, {}));
  FieldLines place = FieldLines::of(root_, field);
  const yaml::Lines lines(stream_.source->text());
  // The blank line that set it apart would be doubled, or end the file.
  const std::size_t above = lines.line_start(lines.before_break(place.begin));
  if (yaml::is_break(lines.at(above)) && yaml::is_break(lines.at(place.end))) place.begin = above;
  read(text().erase(place.begin, place.end - place.begin));
}

}  // namespace patchset::rewrite
