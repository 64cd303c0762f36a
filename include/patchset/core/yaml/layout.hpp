// Finds a document's habits of indentation, and where the parts of a parsed collection lie in its text.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "patchset/core/yaml/node.hpp"

namespace patchset::yaml {

/// Tells the scalars of the resource that is being written, which must keep their meaning, from those of patches. A
/// List's `items` may have patches beside the resources.
struct OwnText {
  Node document{};
  Node item{};  ///< This is the one of the document's `items` that is being written, if any.

  /// Tells whether this string was read, without quotes or a tag, from the resource's text or through one of its
  /// aliases.
  [[nodiscard]] bool has_bare(const Node& string) const;
};

/// Holds what a document shows of its habits; a field is empty when it gives no example.
struct Habits {
  std::optional<std::size_t> map_indent{};   ///< This is the distance from a key to the keys below it.
  std::optional<std::size_t> list_indent{};  ///< This is the distance from a key to the dashes below it, or 0.
  std::optional<std::size_t> dash_width{};   ///< This is the distance from a dash to its item.

  [[nodiscard]] bool complete() const { return map_indent && list_indent && dash_width; }
  /// Fills the empty fields from the first examples in `node`.
  void learn(const Node& node);
};

/// Says how added text is to be written.
struct Layout {
  std::size_t map_indent = 2;
  std::size_t list_indent = 0;
  std::size_t dash_width = 2;
  std::string_view line_break = "\n";
  bool json = false;
  bool tight = false;              ///< If set, JSON has no spaces after `:` and `,`.
  std::string_view json_indent{};  ///< This is one level of indented JSON.
  OwnText own{};                   ///< A bare `yes` from here stays bare; any other is quoted.
};

/// Gives the layout of the document with this root, with `fallback` for what it does not show.
[[nodiscard]] Layout layout_of(const Node& root, const Habits& fallback);

/// Finds where a node's own text starts, past its anchor and tag.
[[nodiscard]] std::size_t content_begin(const Node& node);

/// Gives the name of an anchored node's anchor, or of the anchor that an alias refers to.
[[nodiscard]] std::string_view anchor_name(const Node& node);

[[nodiscard]] inline bool is_block_collection(const Node& node) {
  return node.style == Style::Block && !node.has(kAlias);
}
[[nodiscard]] inline bool is_block_scalar(const Node& node) {
  return (node.style == Style::Literal || node.style == Style::Folded) && !node.has(kAlias);
}

/// Finds the scalar or flow collection that a parsed node's text ends with, or a deferred collection that ends in no
/// block scalar.
[[nodiscard]] Node last_leaf(Node node);

/// Tells whether this is a block scalar whose value ends in the line break that `parse_manifests` added.
[[nodiscard]] inline bool has_added_break(const Node& leaf) {
  return is_block_scalar(leaf) && leaf.end == leaf.source->text().size() && leaf.text().ends_with('\n');
}

/// Gives the comment on the line of a block scalar's `|` or `>`, with the blanks before it.
[[nodiscard]] std::string_view header_comment(const Node& block_scalar);

/// Measures how far the lines of a parsed block scalar are indented.
[[nodiscard]] std::size_t block_scalar_indent(const Node& block_scalar);

/// Gives a parsed collection's children as they are written, as by `as_written`. Items have no key.
[[nodiscard]] std::vector<MapEntry> written_children(const Node& collection);

/// Locates the lines of one child of a block collection. Between one's `tail` and the next one's `head` lie the blank
/// lines and comments that belong to neither.
struct Block {
  std::size_t head = 0;   ///< The comment lines directly above it start here, or else its own line does.
  std::size_t begin = 0;  ///< Its dash, key or `?` stands here.
  std::size_t tail = 0;   ///< This is past its last line and any comments indented under it.
};

/// Locates each child. The first one's comments are looked for no higher than `floor`.
[[nodiscard]] std::vector<Block> find_blocks(const Node& collection, const std::vector<MapEntry>& children,
                                             std::size_t floor);

}  // namespace patchset::yaml
