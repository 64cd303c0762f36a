#include "deferred.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

#include "patchset/core/yaml/readers.hpp"

namespace patchset::yaml {
namespace {

/// It has its own copy of the map's place, since a node may be given another's.
struct DeferredMap {
  const SourceText* source;
  std::uint32_t begin;
  std::uint32_t end;
  DeferredStore* store;
  mutable std::atomic<const MapEntry*> entries = nullptr;
};

}  // namespace

bool is_worth_deferring(const Node& node) {
  constexpr std::uint32_t kFewestBytes = 160;
  constexpr std::uint32_t kMostBytes = 256U << 10U;
  const std::uint32_t bytes = node.end - node.begin;
  return node.is_map() && node.style == Style::Block && !node.has(kMerged) && bytes >= kFewestBytes &&
         bytes <= kMostBytes;
}

Node defer(Node map, DeferredStore& store, Arena& arena) {
  const auto* record = new (arena.allocate(sizeof(DeferredMap))) DeferredMap{map.source, map.begin, map.end, &store};
  map.data = reinterpret_cast<const std::byte*>(record) + kDeferredMark;
  return map;
}

[[gnu::noinline]] const MapEntry* read_deferred(const Node& map) {
  const auto& record = *reinterpret_cast<const DeferredMap*>(static_cast<const std::byte*>(map.data) - kDeferredMark);
  if (const MapEntry* entries = record.entries) return entries;
  auto& parts = record.store->parts;
  auto part = parts.begin();
  while (part + 1 != parts.end() && !part->mutex.try_lock()) ++part;
  if (part + 1 == parts.end()) part->mutex.lock();
  const std::lock_guard lock(part->mutex, std::adopt_lock);
  const Node read = read_plain_map(*record.source, record.begin, record.end, part->arena);
  // If two threads have read the same map, both go on with the first one's entries.
  const MapEntry* none = nullptr;
  record.entries.compare_exchange_strong(none, read.entries().data());
  return record.entries;
}

}  // namespace patchset::yaml
