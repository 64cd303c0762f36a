#include "patchset/core/yaml/node.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "patchset/core/yaml/key_index.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::yaml {
namespace {

bool equal_scalars(const Node& a, const Node& b) {
  if (a.kind != b.kind && !(a.is_number() && b.is_number())) return false;
  return a.text() == b.text() || (!a.is_string() && canonical(a) == canonical(b));
}

bool scalar_satisfies(const Node& old, const Node& wanted) {
  const bool bare = old.is_string() && old.style == Style::Plain && !old.has(kTagged);
  return equal_scalars(old, wanted) && !(bare && wanted.style != Style::Plain && needs_quotes(old.text()));
}

template <bool (*SameScalar)(const Node&, const Node&)>
bool compare(const Node& a, const Node& b) {
  if (shared(a, b)) return true;
  if (!a.is_collection() && !b.is_collection()) return SameScalar(a, b);
  if (a.kind != b.kind || a.size != b.size) return false;
  if (a.is_list()) return std::equal(a.items().begin(), a.items().end(), b.items().begin(), compare<SameScalar>);

  // Nearly always the keys come in one order.
  std::span<const MapEntry> left = a.entries();
  std::span<const MapEntry> right = b.entries();
  for (; !left.empty() && equal(left.front().key, right.front().key);
       left = left.subspan(1), right = right.subspan(1)) {
    if (!compare<SameScalar>(left.front().value, right.front().value)) return false;
  }
  const KeyIndex index(right);
  return std::all_of(left.begin(), left.end(), [&](const MapEntry& entry) {
    const std::size_t other = index.find_spelling(entry.key);
    return other != KeyIndex::kNone && compare<SameScalar>(entry.value, right[other].value);
  });
}

/// kubectl makes "true", "false" or a number of a kConverted key.
bool may_be_converted_key(std::string_view key) {
  return !key.empty() && (key.front() <= '9' || same_text(key, "true") || same_text(key, "false"));
}

const MapEntry* find_entry(const Node& map, std::string_view key) {
  const std::span<const MapEntry> entries = map.entries();
  for (const MapEntry& entry : entries) {
    if (entry.key.size == key.size() && entry.key.is_scalar() && same_text(entry.key.text(), key)) return &entry;
  }
  return may_be_converted_key(key) ? find_converted(entries, key) : nullptr;
}

}  // namespace

// These two are where most of a run's time goes, so all that they call is compiled into them.
[[gnu::flatten]] const MapEntry* Node::find(std::string_view key) const { return find_entry(*this, key); }

[[gnu::flatten]] Node Node::operator[](std::string_view key) const {
  const MapEntry* entry = find_entry(*this, key);
  return entry != nullptr ? entry->value : Node();
}

[[gnu::noinline]] const MapEntry* find_converted(std::span<const MapEntry> entries, std::string_view key) {
  const MapEntry* last = nullptr;
  for (const MapEntry& entry : entries) {
    if (entry.key.has(kConverted) && converted_key(entry.key.text()) == key) last = &entry;
  }
  return last;
}

std::span<const MapEntry> as_written(const Node& map) {
  return map.has(kMerged) ? map.entries().data()[map.size].value.entries() : map.entries();
}

Node repeated_key(const Node& map, std::string_view key) {
  bool seen = false;
  for (const MapEntry& entry : as_written(map)) {
    if (entry.key.is_scalar() && entry.key.text() == key && std::exchange(seen, true)) return entry.key;
  }
  return {};
}

std::size_t count_shared_start(std::span<const MapEntry> a, std::span<const MapEntry> b) {
  constexpr std::size_t kStride = 32;
  std::size_t count = 0;
  while (count + kStride <= std::min(a.size(), b.size()) &&
         std::memcmp(std::as_bytes(a.subspan(count)).data(), std::as_bytes(b.subspan(count)).data(),
                     kStride * sizeof(MapEntry)) == 0)
    count += kStride;
  return count;
}

bool equal(const Node& a, const Node& b) { return compare<equal_scalars>(a, b); }

bool satisfies(const Node& old, const Node& wanted) { return compare<scalar_satisfies>(old, wanted); }

bool interchangeable(const Node& a, const Node& b) { return satisfies(a, b) && satisfies(b, a); }

std::size_t hash(const Node& node) {
  constexpr std::size_t kMix = 1099511628211U;
  const std::hash<std::string_view> of_text;
  if (!node.is_collection()) return node.is_string() ? of_text(node.text()) : of_text(canonical(node)) + 1;
  std::size_t sum = node.is_map() ? 2 : 3;
  for (const Node& item : node.items()) sum = sum * kMix + hash(item);
  for (const MapEntry& entry : node.entries()) sum += (of_text(entry.key.text()) | 1U) * (hash(entry.value) + kMix);
  return sum;
}

std::string_view describe(Kind kind) {
  switch (kind) {
    case Kind::Absent: return "nothing";
    case Kind::Null: return "null";
    case Kind::Bool: return "a boolean";
    case Kind::Int: return "an integer";
    case Kind::Float: return "a number";
    case Kind::String: return "a string";
    case Kind::Map: return "a map";
    case Kind::List: break;
  }
  return "a list";
}

}  // namespace patchset::yaml
