// Keeps the collections of a large text in a compact form, about a quarter the size of their nodes. Such a collection
// is *deferred*: the nodes of its children are made when something asks for them, one level at a time.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "patchset/core/yaml/arena.hpp"
#include "patchset/core/yaml/node.hpp"

namespace patchset::yaml {

/// Holds the children of one source's deferred collections once they are made.
struct DeferredStore {
  const SourceText* source = nullptr;
  std::mutex mutex{};
  Arena arena{};
};

/// Gives the collection as a deferred one, and so every collection in it. The nodes below it are used up, and nothing
/// points to them afterwards. None of them may be kLinked or kMerged.
[[nodiscard]] Node defer(Node collection, DeferredStore& store, Arena& arena);

/// Tells this without making the children.
[[nodiscard]] bool ends_in_block_scalar(const Node& deferred);

/// While one lives, its thread makes the children of deferred collections in the glance and not in their store, as far
/// as there is room. A pass over all resources so leaves their trees compact. Nodes that were copied out, and trees
/// that were built from them, stay valid after the glance; what `items`, `entries` and `find` gave does not.
class Glance {
 public:
  Glance();
  ~Glance();
  Glance(const Glance&) = delete;
  Glance& operator=(const Glance&) = delete;

 private:
  friend const void* read_deferred(const Node& collection);

  struct Seen {
    const void* collection;
    const void* children;
  };

  Glance* outer_;
  std::size_t seen_count_ = 0;
  std::size_t used_bytes_ = 0;
  std::array<Seen, 64> seen_;
  alignas(Node) std::array<std::byte, 512 * sizeof(Node)> memory_;
};

}  // namespace patchset::yaml
