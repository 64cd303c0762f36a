#include "patchset/project/rewrite/text.hpp"

#include <algorithm>

#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/emitter.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::rewrite {
namespace {

using yaml::Node;

template <typename Change>
std::string with_each_line(std::string_view text, std::string_view line_break, Change change) {
  const yaml::Lines lines(text);
  std::string changed;
  for (std::size_t at = 0; at < text.size(); at = lines.next_line(at))
    changed.append(change(lines.between(at, lines.line_end(at)))).append(line_break);
  return changed;
}

/// Adds the stretches of text in which a `#` is data.
void add_scalar_spans(const Node& node, std::vector<std::pair<std::size_t, std::size_t>>& spans) {
  if (yaml::is_block_scalar(node)) {
    spans.emplace_back(yaml::Lines(node.source->text()).line_end(yaml::content_begin(node)), node.end);
  } else if (node.is_scalar() || node.has(yaml::kAlias)) {
    spans.emplace_back(node.begin, node.end);
  } else if (node.exists()) {
    for (const auto& [key, value] : yaml::written_children(node)) {
      add_scalar_spans(key, spans);
      add_scalar_spans(value, spans);
    }
  }
}

}  // namespace

std::string with_line_breaks(std::string_view text, std::string_view line_break) {
  return with_each_line(text, line_break, [](std::string_view line) { return line; });
}

std::ptrdiff_t count_lines(std::string_view text) { return std::ranges::count(with_line_breaks(text), '\n'); }

std::string indented(std::string_view text, std::size_t columns) {
  return with_each_line(
      text, "\n", [&](std::string_view line) { return std::string(line.empty() ? 0 : columns, ' ').append(line); });
}

std::string dedented(std::string_view text, std::size_t columns) {
  return with_each_line(text, "\n", [&](std::string_view line) {
    return line.substr(std::min({columns, line.find_first_not_of(' '), line.size()}));
  });
}

std::string scalar_text(std::string_view value) {
  yaml::Arena arena;
  return yaml::spell(yaml::make_string(arena, value));
}

std::string block_text(std::string_view key, const Node& value) {
  yaml::Arena arena;
  const yaml::Layout layout{.own = {value}};
  yaml::Writer writer("", "\n");
  yaml::Emitter(writer, layout).child({key.empty() ? Node() : yaml::make_string(arena, key), value}, 0);
  return std::move(writer).finish(true);
}

std::vector<std::string_view> comments_in(const SourceText& source, std::span<const Node> roots, std::size_t from,
                                          std::size_t to) {
  std::vector<std::pair<std::size_t, std::size_t>> scalars;
  for (const Node& root : roots) add_scalar_spans(root, scalars);
  const std::string_view text = source.text();
  const yaml::Lines lines(text);
  std::vector<std::string_view> comments;
  for (std::size_t at = text.find('#', from); at < to; at = text.find('#', at + 1)) {
    if (std::ranges::any_of(scalars, [&](const auto& span) { return span.first <= at && at < span.second; })) continue;
    comments.push_back(lines.between(at, lines.skip_blanks_back(lines.line_end(at))));
    at = lines.line_end(at);
  }
  return comments;
}

std::vector<std::string_view> comments_in(const yaml::Stream& stream) {
  return comments_in(*stream.source, roots_of(stream));
}

}  // namespace patchset::rewrite
