// A deferred collection points at a Header. One byte follows that, which says whether it ends in a block scalar. Then
// each child has one byte for its kind and style, and a few numbers of seven bits to a byte.
#include "patchset/core/yaml/deferred.hpp"

#include <atomic>
#include <cstdint>
#include <new>
#include <utility>

#include "children.hpp"
#include "patchset/core/yaml/layout.hpp"

namespace patchset::yaml {
namespace {

/// Points at the children once the store has them. Until then it points at the store, with kDeferredMark added.
using Header = std::atomic<std::byte*>;

constexpr unsigned kBitsOfKind = 3;
constexpr unsigned kKindMask = (1U << kBitsOfKind) - 1;
/// The node has no flags and its text is its span, so the span says it all.
constexpr unsigned kIsBare = 0x40;
constexpr unsigned kMoreFollows = 0x80;
constexpr std::size_t kMostBytesOfChild = 32;

thread_local Glance* current_glance = nullptr;

std::uintptr_t address_of(const void* place) { return reinterpret_cast<std::uintptr_t>(place); }

Header& header_of(const Node& deferred) {
  return *reinterpret_cast<Header*>(static_cast<std::byte*>(const_cast<void*>(deferred.data)) - kDeferredMark);
}

void write_number(std::uint8_t*& next, std::uint64_t number) {
  for (; number >= kMoreFollows; number >>= 7U) *next++ = static_cast<std::uint8_t>(number | kMoreFollows);
  *next++ = static_cast<std::uint8_t>(number);
}

std::uint64_t read_number(const std::uint8_t*& next) {
  if (*next < kMoreFollows) return *next++;
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const unsigned byte = *next++;
    number |= std::uint64_t{byte & ~kMoreFollows} << shift;
    if (byte < kMoreFollows) return number;
  }
}

/// Addresses are written as distances, which are short: a scalar's from its span, and a collection's from its parent.
[[gnu::flatten]] void write_child(std::uint8_t*& next, const Node& child, std::uint32_t previous_end, const char* text,
                                  const Header* parent) {
  const char* const spelling = text + child.begin;
  const bool is_bare = child.flags == 0 && child.data == spelling && child.size == child.end - child.begin;
  *next++ = static_cast<std::uint8_t>(static_cast<unsigned>(child.kind) |
                                      static_cast<unsigned>(child.style) << kBitsOfKind | (is_bare ? kIsBare : 0));
  write_number(next, child.begin - previous_end);
  write_number(next, child.end - child.begin);
  if (is_bare) return;
  write_number(next, child.size);
  write_number(next, child.flags);
  write_number(next, child.is_collection() ? address_of(parent) - address_of(child.data)
                                           : address_of(child.data) - address_of(spelling));
}

[[gnu::flatten]] void make_children(const Header& header, const SourceText& source, std::size_t count, void* room) {
  const auto* next = reinterpret_cast<const std::uint8_t*>(&header + 1) + 1;
  const char* const text = source.text().data();
  std::uint32_t previous_end = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const unsigned form = *next++;
    Node& child =
        *new (static_cast<Node*>(room) + i) Node{.source = &source,
                                                 .kind = static_cast<Kind>(form & kKindMask),
                                                 .style = static_cast<Style>((form & ~kIsBare) >> kBitsOfKind)};
    child.begin = previous_end + static_cast<std::uint32_t>(read_number(next));
    child.size = static_cast<std::uint32_t>(read_number(next));
    child.end = previous_end = child.begin + child.size;
    child.data = text + child.begin;
    if ((form & kIsBare) != 0) continue;
    child.size = static_cast<std::uint32_t>(read_number(next));
    child.flags = static_cast<std::uint16_t>(read_number(next));
    const std::uint64_t distance = read_number(next);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the distance leads into another allocation.
    child.data = reinterpret_cast<const void*>(child.is_collection() ? address_of(&header) - distance
                                                                     : address_of(child.data) + distance);
  }
}

}  // namespace

bool ends_in_block_scalar(const Node& deferred) {
  return *reinterpret_cast<const std::uint8_t*>(&header_of(deferred) + 1) != 0;
}

Node defer(Node collection, DeferredStore& store, Arena& arena) {
  const std::span<Node> children = children_of(collection);
  for (Node& child : children) {
    if (child.is_collection() && child.size > 0 && !child.is_deferred()) child = defer(child, store, arena);
  }
  auto* const header = new (arena.allocate(sizeof(Header) + 1 + children.size() * kMostBytesOfChild))
      Header(reinterpret_cast<std::byte*>(&store) + kDeferredMark);
  auto* next = reinterpret_cast<std::uint8_t*>(header + 1);
  const Node& last = children.back();
  *next++ = (last.is_deferred() ? ends_in_block_scalar(last) : is_block_scalar(last)) ? 1 : 0;
  const char* const text = store.source->text().data();
  std::uint32_t previous_end = 0;
  for (const Node& child : children) write_child(next, child, std::exchange(previous_end, child.end), text, header);
  arena.give_back(next);
  collection.data = reinterpret_cast<const std::byte*>(header) + kDeferredMark;
  return collection;
}

Glance::Glance() : outer_(std::exchange(current_glance, this)) {}

Glance::~Glance() { current_glance = outer_; }

/// One thread is always given the same address for a collection, even if another has the store make it meanwhile.
[[gnu::noinline]] const void* read_deferred(const Node& collection) {
  Glance* const glance = current_glance;
  for (std::size_t i = 0; glance != nullptr && i < glance->seen_count_; ++i) {
    if (glance->seen_[i].collection == collection.data) return glance->seen_[i].children;
  }
  Header& header = header_of(collection);
  std::byte* target = header;
  if ((address_of(target) & kDeferredMark) == 0) return target;

  DeferredStore& store = *reinterpret_cast<DeferredStore*>(target - kDeferredMark);
  const std::size_t count = count_children(collection);
  const std::size_t bytes = count * sizeof(Node);
  if (glance != nullptr && glance->seen_count_ < glance->seen_.size() &&
      glance->used_bytes_ + bytes <= glance->memory_.size()) {
    std::byte* const room = &glance->memory_[std::exchange(glance->used_bytes_, glance->used_bytes_ + bytes)];
    glance->seen_[glance->seen_count_++] = {collection.data, room};
    make_children(header, *store.source, count, room);
    return room;
  }
  std::unique_lock lock(store.mutex);
  auto* const room = static_cast<std::byte*>(store.arena.allocate(bytes));
  lock.unlock();
  make_children(header, *store.source, count, room);
  // If two threads have made the same children, both go on with the first one's.
  return header.compare_exchange_strong(target, room) ? room : target;
}

}  // namespace patchset::yaml
