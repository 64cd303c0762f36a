// Assembles a tree from a parser's events, resolving aliases and `<<` and enforcing the limits.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "patchset/core/yaml/arena.hpp"

namespace patchset::yaml {

class TreeBuilder {
 public:
  TreeBuilder(const SourceText& source, Arena& arena);

  /// `node` has its kind, style, flags and span; `value` need only live during the call.
  void scalar(Node node, std::string_view value, std::string_view anchor = {});
  void alias(std::string_view anchor, std::uint32_t begin, std::uint32_t end);
  /// `node` has its kind, style, flags and `begin`.
  void open(Node node, std::string_view anchor = {});
  /// `end` counts only for a collection in brackets; others end with their last child.
  void close(std::uint32_t end);
  /// Returns the document's root and forgets its anchors.
  [[nodiscard]] Node finish();

  /// Gives the value that was completed last.
  [[nodiscard]] Node& latest() { return pending_.back(); }
  /// Gives the key whose value comes next, or null.
  [[nodiscard]] const Node* pending_key() const;

 private:
  struct Frame {
    Node node;
    std::size_t first = 0;  ///< Its children start here in `pending_`.
    Extent before;
    std::size_t depth = 0;  ///< This is the depth of its deepest child so far.
  };
  struct Anchor {
    Node node;  ///< This is Absent while the collection is still open.
    Extent extent;
    std::uint32_t begin = 0;
  };

  void push(const Node& node, std::size_t depth);
  void set_anchor(std::string_view name, const Anchor& anchor);
  void check_depth(std::size_t depth, const Node& node) const;

  const SourceText& source_;
  Arena& arena_;
  std::vector<Node> pending_;
  std::vector<Frame> open_;
  std::vector<std::string> open_anchors_;  ///< There is one for each open collection that is kAnchored.
  std::unordered_map<std::string, Anchor> anchors_;
  Extent total_;
};

}  // namespace patchset::yaml
