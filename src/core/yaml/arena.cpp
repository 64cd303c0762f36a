#include "patchset/core/yaml/arena.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iterator>
#include <new>
#include <utility>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/tuning.hpp"
#include "patchset/core/yaml/deferred.hpp"

namespace patchset::yaml {

void Arena::Pool::Release::operator()(void* block) const { std::free(block); }

void Arena::Pool::add_range(const char* begin, std::size_t size) {
  ranges_.emplace(begin + size, begin);
  size_ += size;
}

void Arena::Pool::add_block(std::size_t at_least) {
  // Blocks grow with the arena, so that small arenas waste little and large ones make few calls.
  constexpr std::size_t kSmallestBlock = std::size_t{2} << 10U;
  constexpr std::size_t kUsualBlock = std::size_t{128} << 10U;
  const bool is_large = allocated_ >= 2 * os::kHugePageBytes;
  const std::size_t size =
      std::max(at_least, is_large ? os::kHugePageBytes : std::clamp(allocated_ / 2, kSmallestBlock, kUsualBlock));
  void* block = nullptr;
  if (posix_memalign(&block, size >= os::kHugePageBytes ? os::kHugePageBytes : alignof(Node), size) != 0) {
    throw std::bad_alloc();
  }
  std::unique_ptr<char, Release> owner(static_cast<char*>(block));
  os::prefer_huge_pages(block, size);
  next_ = blocks_.emplace_back(std::move(owner)).get();
  left_ = size;
  allocated_ += size;
  add_range(next_, size);
}

void* Arena::Pool::allocate(std::size_t size) {
  const std::size_t padded = (size + alignof(Node) - 1) / alignof(Node) * alignof(Node);
  if (padded > left_) add_block(padded);
  void* place = next_;
  next_ += padded;
  left_ -= padded;
  return place;
}

void Arena::Pool::give_back(const void* unused) {
  const std::size_t spare = (next_ - static_cast<const char*>(unused)) / alignof(Node) * alignof(Node);
  next_ -= spare;
  left_ += spare;
}

void* Arena::Pool::copy(const void* bytes, std::size_t size) {
  return size > 0 ? std::memcpy(allocate(size), bytes, size) : nullptr;
}

bool Arena::Pool::rewind(const Checkpoint& mark) {
  if (mark.blocks != blocks_.size()) return false;
  left_ += next_ - mark.next;
  next_ = mark.next;
  return true;
}

void Arena::Pool::absorb(Pool&& other) {
  std::move(other.blocks_.begin(), other.blocks_.end(), std::back_inserter(blocks_));
  ranges_.merge(other.ranges_);
  size_ += other.size_;
}

bool Arena::Pool::owns(const void* address) const {
  const auto range = ranges_.upper_bound(address);
  return range != ranges_.end() && std::less_equal<>()(range->second, address);
}

SourceText& Arena::add_source(std::string name, std::string bytes) {
  SourceText& source = *sources_.emplace_back(std::make_unique<SourceText>(std::move(name), std::move(bytes)));
  lasting_.add_range(source.text().data(), source.text().size());
  return source;
}

DeferredStore& Arena::add_deferred_store(const SourceText& source) {
  DeferredStore& store = *stores_.emplace_back(std::make_shared<DeferredStore>());
  store.source = &source;
  return store;
}

std::string_view Arena::keep(std::string_view text) {
  return {static_cast<const char*>(lasting_.copy(text.data(), text.size())), text.size()};
}

const Node* Arena::keep(std::span<const Node> items) {
  return static_cast<const Node*>(collections_.copy(items.data(), items.size_bytes()));
}

const MapEntry* Arena::keep(std::span<const MapEntry> entries) {
  return static_cast<const MapEntry*>(collections_.copy(entries.data(), entries.size_bytes()));
}

void Arena::absorb(Arena&& other) {
  std::move(other.sources_.begin(), other.sources_.end(), std::back_inserter(sources_));
  std::move(other.stores_.begin(), other.stores_.end(), std::back_inserter(stores_));
  lasting_.absorb(std::move(other.lasting_));
  lasting_.absorb(std::move(other.collections_));
  other = Arena();
}

Arena Arena::take_collections() {
  Arena taken;
  taken.collections_ = std::exchange(collections_, {});
  return taken;
}

void Arena::allow_expansion(const Extent& extent) {
  allowance_.nodes += extent.nodes;
  allowance_.bytes += extent.bytes;
}

void Arena::charge_expansion(const Extent& extent, const Node& cause) {
  expanded_.nodes += extent.nodes;
  expanded_.bytes += extent.bytes;
  const bool too_many_nodes = expanded_.nodes > kMaxExpandedNodes + allowance_.nodes;
  if (!too_many_nodes && expanded_.bytes <= kMaxExpandedBytes + allowance_.bytes) return;
  throw Error(Code::Limit, cause.where(),
              std::string("aliases and copies expand to more than the limit of ") +
                  (too_many_nodes ? "1,000,000 nodes" : "128 MiB"),
              "look for an alias or a JSON copy that repeats other copies");
}

}  // namespace patchset::yaml
