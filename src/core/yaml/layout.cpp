#include "patchset/core/yaml/layout.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <span>

#include "patchset/core/yaml/deferred.hpp"
#include "patchset/core/yaml/lines.hpp"

namespace patchset::yaml {
namespace {

std::size_t anchor_end(const Lines& lines, std::size_t position) {
  for (++position;; ++position) {
    const char c = lines.at(position);
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-' && c != '_') return position;
  }
}

std::size_t property_end(const Lines& lines, std::size_t position) {
  if (lines.at(position) == '&') return anchor_end(lines, position);
  while (!is_blank(lines.at(position)) && !is_break(lines.at(position))) ++position;
  return position;
}

std::size_t past_foot_comments(const Lines& lines, std::size_t tail, std::size_t indent) {
  for (std::size_t line = tail; line < lines.size(); line = lines.next_line(line)) {
    const std::size_t first = lines.skip_blanks(line);
    if (is_break(lines.at(first))) continue;
    if (lines.at(first) != '#' || first - line <= indent) break;
    tail = lines.next_line(line);
  }
  return tail;
}

std::size_t above_head_comments(const Lines& lines, std::size_t head, std::size_t indent, std::size_t floor) {
  while (head > floor) {
    const std::size_t above = lines.line_start(lines.before_break(head));
    if (above < floor || above == head || lines.skip_blanks(above) != above + indent || lines.at(above + indent) != '#')
      break;
    head = above;
  }
  return head;
}

}  // namespace

bool OwnText::has_bare(const Node& string) const {
  if (!string.is_string() || string.style != Style::Plain || string.has(kTagged) || document.source == nullptr)
    return false;
  // An alias has a span of its own, so only the characters say where the string was read.
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(string.data) - reinterpret_cast<std::uintptr_t>(document.source->text().data());
  const auto contains_offset = [&](const Node& node) { return node.begin <= offset && offset < node.end; };
  if (!contains_offset(document)) return false;
  if (!item.exists() || contains_offset(item)) return true;
  if (!item.has(kLinked)) return false;
  const std::span<const Node> items = document["items"].items();
  const auto other = std::ranges::partition_point(items, [&](const Node& each) { return each.end <= offset; });
  return other == items.end() || !contains_offset(*other) || other->has(kLinked);
}

void Habits::learn(const Node& node) {
  if (complete() || !is_block_collection(node)) return;
  const Lines lines(node.source->text());
  const std::size_t start = content_begin(node);
  if (const std::size_t item = lines.skip_blanks(start + 1);
      node.is_list() && !dash_width && item == node.items()[0].begin) {
    dash_width = std::max<std::size_t>(2, item - start);
  }
  for (const Node& item : node.items()) learn(item);
  for (const auto& [key, value] : node.entries()) {
    if (complete()) return;
    if (key.has(kInherited) || !is_block_collection(value)) continue;
    if (auto& indent = value.is_map() ? map_indent : list_indent; !indent) {
      indent = lines.column(content_begin(value)) - lines.column(start);
    }
    learn(value);
  }
}

Layout layout_of(const Node& root, const Habits& fallback) {
  const Lines lines(root.source->text());
  Habits own;
  own.learn(root);
  Layout layout{.map_indent = own.map_indent.value_or(fallback.map_indent.value_or(2)),
                .list_indent = own.list_indent.value_or(fallback.list_indent.value_or(0)),
                .dash_width = own.dash_width.value_or(fallback.dash_width.value_or(2)),
                .line_break = lines.line_break(root.begin),
                .own = {root}};
  if (root.style != Style::Flow) return layout;
  const Node& sample = root.items().empty() ? root : root.items().front();
  const Node key = sample.entries().empty() ? Node() : sample.entries().front().key;
  layout.json = root.has(kJson) || key.style == Style::DoubleQuoted;
  layout.tight = layout.json && key.exists() && sample.entries().front().value.begin == key.end + 1;
  const std::size_t first = lines.skip_trivia(content_begin(root) + 1);
  if (layout.json && lines.opens_line(first)) layout.json_indent = lines.between(lines.line_start(first), first);
  return layout;
}

std::size_t content_begin(const Node& node) {
  const Lines lines(node.source->text());
  std::size_t position = node.begin;
  for (const Flag property : {kAnchored, kTagged}) {
    if (node.has(property) && !node.has(kAlias)) position = lines.skip_trivia(property_end(lines, position));
  }
  return position;
}

std::string_view anchor_name(const Node& node) {
  const Lines lines(node.source->text());
  const std::size_t sign =
      lines.at(node.begin) == '!' ? lines.skip_trivia(property_end(lines, node.begin)) : node.begin;
  return lines.between(sign + 1, anchor_end(lines, sign));
}

std::string_view header_comment(const Node& block_scalar) {
  const std::string_view text = block_scalar.source->text();
  return Lines(text).comment_after(
      std::min(text.size(), text.find_first_not_of("|>+-123456789", content_begin(block_scalar))));
}

std::size_t block_scalar_indent(const Node& block_scalar) {
  const Lines lines(block_scalar.source->text());
  const std::size_t header = content_begin(block_scalar);
  // Base64 has no blanks of its own, whatever it decodes to.
  const std::string_view value = block_scalar.has(kBinary) && block_scalar.size > 0 ? "=" : block_scalar.text();
  const std::size_t first = value.find_first_not_of(" \n");
  if (first == std::string_view::npos) return lines.column(lines.skip_blanks(lines.line_start(header))) + 1;
  const std::size_t own_spaces = first - (value.rfind('\n', first) + 1);
  std::size_t position = lines.next_line(header);
  while (position < lines.size() && (lines.at(position) == ' ' || is_break(lines.at(position)))) ++position;
  return std::max(lines.column(position), own_spaces + 1) - own_spaces;
}

std::vector<MapEntry> written_children(const Node& collection) {
  std::vector<MapEntry> children;
  children.reserve(collection.size);
  for (const Node& item : collection.items()) children.push_back({{}, item});
  const std::span<const MapEntry> entries = as_written(collection);
  children.insert(children.end(), entries.begin(), entries.end());
  return children;
}

Node last_leaf(Node node) {
  while (is_block_collection(node) && (!node.is_deferred() || ends_in_block_scalar(node))) {
    if (node.is_list()) {
      node = node.items().back();
      continue;
    }
    const MapEntry last = as_written(node).back();
    node = last.value.end == last.key.end ? last.key : last.value;
  }
  return node;
}

std::vector<Block> find_blocks(const Node& collection, const std::vector<MapEntry>& children, std::size_t floor) {
  const Lines lines(collection.source->text());
  std::size_t begin = content_begin(collection);
  const std::size_t indent = lines.column(begin);
  std::vector<Block> blocks;
  blocks.reserve(children.size());
  for (const MapEntry& child : children) {
    if (!blocks.empty()) begin = lines.skip_trivia(floor);
    const std::size_t head = above_head_comments(lines, lines.line_start(begin), indent, floor);
    floor = past_foot_comments(lines, lines.next_line(child.value.end), indent);
    blocks.push_back({head, begin, floor});
  }
  return blocks;
}

}  // namespace patchset::yaml
