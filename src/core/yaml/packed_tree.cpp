#include "patchset/core/yaml/packed_tree.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <iterator>
#include <utility>

namespace patchset::yaml {

/// Copies the children that lie in a scratch arena, and perhaps in a PackedTree, into one block.
class PackedTree::Mover {
 public:
  Mover(const Arena& scratch, const PackedTree* also) : scratch_(scratch), also_(also) {}

  [[nodiscard]] std::size_t measure(const Node& node) const {
    if (!moves(node)) return 0;
    std::size_t bytes = bytes_of_children(node);
    for (const Node& item : node.items()) bytes += measure(item);
    for (const MapEntry& entry : node.entries()) {
      if (entry.value.is_collection()) bytes += measure(entry.value);
    }
    return bytes;
  }

  /// Advances `next` past what it copies.
  void move(Node& node, std::byte*& next) const {
    if (!moves(node)) return;
    void* const children = std::memcpy(next, node.data, bytes_of_children(node));
    next += bytes_of_children(node);
    node.data = children;
    for (std::size_t i = 0; i < node.size; ++i) {
      Node& child = node.is_map() ? static_cast<MapEntry*>(children)[i].value : static_cast<Node*>(children)[i];
      if (child.is_collection()) move(child, next);
    }
  }

 private:
  static std::size_t bytes_of_children(const Node& node) {
    return node.size * (node.is_map() ? sizeof(MapEntry) : sizeof(Node));
  }

  [[nodiscard]] bool moves(const Node& node) const {
    return node.is_collection() && node.size > 0 &&
           (scratch_.owns(node.data) || (also_ != nullptr && also_->owns(node.data)));
  }

  const Arena& scratch_;
  const PackedTree* also_;
};

bool PackedTree::owns(const void* address) const {
  const auto contains = [&](const Block& block) {
    const std::less<const void*> before;
    return !before(address, block.data()) && before(address, block.data() + block.size());
  };
  return contains(packed_) || std::ranges::any_of(additions_, contains);
}

PackedTree::Packed PackedTree::pack(const Node& root, const Arena& scratch) const {
  const std::size_t fresh = Mover(scratch, nullptr).measure(root);
  if (fresh == 0) return {root};

  // Small edits to a large tree get blocks of their own, until those add up; anything else packs the whole anew.
  constexpr std::size_t kMostAdditions = 64;
  std::size_t added = fresh;
  for (const Block& addition : additions_) added += addition.size();
  const bool repacks = added * 4 >= packed_.size() || additions_.size() == kMostAdditions;

  const Mover mover(scratch, repacks ? this : nullptr);
  Packed packed{root, Block(repacks && !packed_.empty() ? mover.measure(root) : fresh), repacks};
  std::byte* next = packed.block.data();
  mover.move(packed.root, next);
  return packed;
}

Node PackedTree::adopt(Packed next) {
  if (next.is_whole) {
    packed_ = std::move(next.block);
    additions_.clear();
  } else if (!next.block.empty()) {
    additions_.push_back(std::move(next.block));
  }
  return next.root;
}

void PackedTree::keep_forever() {
  if (!packed_.empty()) kept_.push_back(std::exchange(packed_, {}));
  std::ranges::move(additions_, std::back_inserter(kept_));
  additions_.clear();
}

}  // namespace patchset::yaml
