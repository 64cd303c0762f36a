// Memory for the latest version of one edited tree, so that the versions before it can be freed.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "patchset/core/yaml/arena.hpp"

namespace patchset::yaml {

class CommonParts;

/// Only the children of collections move. Text and parsed trees stay where they are, and with them
/// every kMerged map, whose entries could not be copied by their count alone.
class PackedTree {
 public:
  /// Unlike a vector, it does not clear the memory that is about to be filled.
  struct Block {
    std::unique_ptr<std::byte[]> bytes{};
    std::size_t size = 0;
  };

  /// Holds the next version of the tree, before that takes the place of the present one.
  struct Packed {
    Node root{};
    Block block{};
    bool is_whole = false;  ///< It needs none of the earlier blocks.
  };

  /// `root`, with all that it needs of `scratch` copied here. Roots that this returned earlier are no longer valid.
  [[nodiscard]] Node adopt(const Node& root, const Arena& scratch) { return adopt(pack(root, scratch)); }

  /// These do the same in two steps, of which the first changes nothing and does all the copying.
  [[nodiscard]] Packed pack(const Node& root, const Arena& scratch, CommonParts* common = nullptr) const;
  [[nodiscard]] Node adopt(Packed next);

  /// Keeps the roots that were returned so far valid for good.
  void keep_forever();

 private:
  class Mover;
  friend class CommonParts;

  [[nodiscard]] bool owns(const void* address) const;

  Block packed_;                  ///< The whole tree, as it was when it was last packed.
  std::vector<Block> additions_;  ///< What each edit since then has added.
  std::vector<Block> kept_;
};

/// Finds the maps and lists that patches have written alike into many trees, and keeps one copy of each for good.
class CommonParts {
 public:
  CommonParts(const Arena& scratch, Arena& lasting) : scratch_(scratch), lasting_(lasting) {}

 private:
  friend class PackedTree;

  /// Points the maps and lists below the collection at those copies. It passes over those from `own`, the resource's
  /// text, since no other resource has them.
  void share(const Node& collection, const SourceText* own, const PackedTree& tree);

  const Arena& scratch_;
  Arena& lasting_;
  std::unordered_map<std::string_view, const void*> copies_;  ///< Children that were met only once have no copy.
};

}  // namespace patchset::yaml
