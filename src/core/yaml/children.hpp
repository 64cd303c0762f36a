// Shows a collection's children as they lie in memory, for the code that moves them.
#pragma once

#include <cstddef>
#include <span>

#include "patchset/core/yaml/node.hpp"

namespace patchset::yaml {

static_assert(sizeof(MapEntry) == 2 * sizeof(Node));

/// A map's keys and values count alike, since a MapEntry is two nodes in a row.
[[nodiscard]] inline std::size_t count_children(const Node& collection) {
  return std::size_t{collection.size} * (collection.is_map() ? 2 : 1);
}

/// The collection must not be deferred. Only the owner of its memory may change the nodes.
[[nodiscard]] inline std::span<Node> children_of(const Node& collection) {
  return {static_cast<Node*>(const_cast<void*>(collection.data)), count_children(collection)};
}

}  // namespace patchset::yaml
