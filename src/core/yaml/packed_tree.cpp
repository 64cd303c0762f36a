#include "patchset/core/yaml/packed_tree.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <iterator>
#include <utility>

#include "children.hpp"

namespace patchset::yaml {
namespace {

std::size_t bytes_of_children(const Node& node) { return count_children(node) * sizeof(Node); }

/// It passes over keys, which no edit builds as collections.
template <typename Visit>
void for_each_collection_in(const Node& parent, Visit visit) {
  const std::span<Node> children = children_of(parent);
  const std::size_t step = parent.is_map() ? 2 : 1;
  for (std::size_t i = step - 1; i < children.size(); i += step) {
    if (children[i].is_collection()) visit(children[i]);
  }
}

}  // namespace

/// Copies the children that lie in a scratch arena, and perhaps in a PackedTree, into one block.
class PackedTree::Mover {
 public:
  Mover(const Arena& scratch, const PackedTree* also) : scratch_(scratch), also_(also) {}

  [[nodiscard]] std::size_t measure(const Node& node) const {
    if (!moves(node)) return 0;
    std::size_t bytes = bytes_of_children(node);
    for_each_collection_in(node, [&](const Node& child) { bytes += measure(child); });
    return bytes;
  }

  /// Advances `next` past what it copies.
  void move(Node& node, std::byte*& next) const {
    if (!moves(node)) return;
    node.data = std::memcpy(next, node.data, bytes_of_children(node));
    next += bytes_of_children(node);
    for_each_collection_in(node, [&](Node& child) { move(child, next); });
  }

 private:
  [[nodiscard]] bool moves(const Node& node) const {
    return node.is_collection() && node.size > 0 && !node.is_deferred() &&
           (scratch_.owns(node.data) || (also_ != nullptr && also_->owns(node.data)));
  }

  const Arena& scratch_;
  const PackedTree* also_;
};

bool PackedTree::owns(const void* address) const {
  const auto contains = [&](const Block& block) {
    const std::less<const void*> before;
    return !before(address, block.bytes.get()) && before(address, block.bytes.get() + block.size);
  };
  return contains(packed_) || std::ranges::any_of(additions_, contains);
}

PackedTree::Packed PackedTree::pack(const Node& root, const Arena& scratch, CommonParts* common) const {
  if (common != nullptr && scratch.owns(root.data)) common->share(root, root.source, *this);
  const std::size_t fresh = Mover(scratch, nullptr).measure(root);
  if (fresh == 0) return {root};

  // Small edits to a large tree get blocks of their own, until those add up; anything else packs the whole anew.
  constexpr std::size_t kMostAdditions = 64;
  std::size_t added = fresh;
  for (const Block& addition : additions_) added += addition.size;
  const bool repacks = added * 4 >= packed_.size || additions_.size() == kMostAdditions;

  const Mover mover(scratch, repacks ? this : nullptr);
  const std::size_t size = repacks && packed_.size > 0 ? mover.measure(root) : fresh;
  Packed packed{root, {std::unique_ptr<std::byte[]>(new std::byte[size]), size}, repacks};
  std::byte* next = packed.block.bytes.get();
  mover.move(packed.root, next);
  return packed;
}

Node PackedTree::adopt(Packed next) {
  if (next.is_whole) {
    packed_ = std::move(next.block);
    additions_.clear();
  } else if (next.block.size > 0) {
    additions_.push_back(std::move(next.block));
  }
  return next.root;
}

void PackedTree::keep_forever() {
  if (packed_.size > 0) kept_.push_back(std::exchange(packed_, {}));
  std::ranges::move(additions_, std::back_inserter(kept_));
  additions_.clear();
}

void CommonParts::share(const Node& collection, const SourceText* own, const PackedTree& tree) {
  const auto is_fresh = [&](const Node& node) { return node.is_collection() && scratch_.owns(node.data); };
  const auto will_be_freed = [&](const Node& node) { return is_fresh(node) || tree.owns(node.data); };
  for_each_collection_in(collection, [&](Node& child) {
    if (child.is_deferred() || !is_fresh(child)) return;
    share(child, own, tree);
    if (child.source == own || std::ranges::any_of(children_of(child), will_be_freed)) return;
    const std::string_view bytes(static_cast<const char*>(child.data), bytes_of_children(child));
    const auto [known, is_new] = copies_.try_emplace(bytes);
    if (is_new) return;
    if (known->second == nullptr) known->second = lasting_.keep(bytes).data();
    child.data = known->second;
  });
}

}  // namespace patchset::yaml
