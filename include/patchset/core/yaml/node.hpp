// Defines the immutable tree that every document is read into.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "patchset/base/diag/source_text.hpp"

namespace patchset::yaml {

enum class Kind : std::uint8_t { Absent, Null, Bool, Int, Float, String, Map, List };

/// Says how a node was spelt. Collections are Block or Flow.
enum class Style : std::uint8_t { Plain, SingleQuoted, DoubleQuoted, Literal, Folded, Block, Flow };

enum Flag : std::uint16_t {
  kAnchored = 1U << 0U,
  kTagged = 1U << 1U,
  kAlias = 1U << 2U,       ///< The span is the `*name`; the data is the anchored node's.
  kLinked = 1U << 3U,      ///< An anchor or alias is on or below this node.
  kMerged = 1U << 4U,      ///< The map has `<<` or a key twice, and its entries are the result; see `as_written`.
  kInherited = 1U << 5U,   ///< The key came through `<<`.
  kJson = 1U << 6U,        ///< It was read from JSON, so its quotes and brackets were no choice of style.
  kEdited = 1U << 7U,      ///< Its children or text are no longer the parsed ones. The span still is.
  kMerges = 1U << 8U,      ///< The key is `<<`, with no quotes or tag that make it text.
  kBinary = 1U << 9U,      ///< It is tagged `!!binary`, and its text is the decoded bytes.
  kConverted = 1U << 10U,  ///< kubectl makes other text of this bare key, as "true" of `yes` and "16" of `0x10`.
  kDerived = 1U << 11U,    ///< A patch worked this string out from its resource, so it may hold a secret.
};

/// Gives `a == b`. Most keys are so short that two words cover them, which spares a call of memcmp.
[[nodiscard]] inline bool same_text(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  const auto has_same_ends = [&](auto word) {
    const std::size_t last = size - sizeof word;
    return std::memcmp(a.data(), b.data(), sizeof word) == 0 &&
           std::memcmp(a.data() + last, b.data() + last, sizeof word) == 0;
  };
  if (size != b.size()) return false;
  if (size < sizeof(std::uint32_t) || size > 2 * sizeof(std::uint64_t))
    return size == 0 || (a.front() == b.front() && std::memcmp(a.data(), b.data(), size) == 0);
  return size < sizeof(std::uint64_t) ? has_same_ends(std::uint32_t()) : has_same_ends(std::uint64_t());
}

struct MapEntry;
struct Node;

[[nodiscard]] const void* read_deferred(const Node& collection);

/// This is added to the `data` of a deferred collection, which is otherwise aligned. See deferred.hpp.
inline constexpr std::uintptr_t kDeferredMark = 1;

/// A node is a small handle that is copied by value; copies share their children. The default is Absent, and looking
/// into anything that is not there gives Absent again, so `root["metadata"]["name"].text()` is always safe.
struct Node {
  const SourceText* source = nullptr;  ///< It was written here. This is null for a node that we made up.
  const void* data = nullptr;          ///< The source or an Arena owns these characters, entries or items.
  std::uint32_t size = 0;
  std::uint32_t begin = 0;  ///< It starts at this byte of `source`, with any anchor or tag.
  std::uint32_t end = 0;    ///< It ends before this byte, and before any trailing comment.
  Kind kind = Kind::Absent;
  Style style = Style::Plain;
  std::uint16_t flags = 0;

  [[nodiscard]] bool exists() const { return kind != Kind::Absent; }
  [[nodiscard]] bool is_null() const { return kind == Kind::Null; }
  [[nodiscard]] bool is_set() const { return kind > Kind::Null; }
  [[nodiscard]] bool is_string() const { return kind == Kind::String; }
  [[nodiscard]] bool is_number() const { return kind == Kind::Int || kind == Kind::Float; }
  [[nodiscard]] bool is_map() const { return kind == Kind::Map; }
  [[nodiscard]] bool is_list() const { return kind == Kind::List; }
  [[nodiscard]] bool is_collection() const { return kind >= Kind::Map; }
  [[nodiscard]] bool is_scalar() const { return exists() && !is_collection(); }
  /// Tells whether the children are made only when they are asked for. `data` then identifies them, and no more.
  [[nodiscard]] bool is_deferred() const {
    return is_collection() && (reinterpret_cast<std::uintptr_t>(data) & kDeferredMark) != 0;
  }
  [[nodiscard]] bool has(unsigned any_flag) const { return (flags & any_flag) != 0; }

  /// Gives a scalar's value as text (a number as it was written), which is empty for null and for anything else.
  [[nodiscard]] std::string_view text() const {
    return is_set() && !is_collection() ? std::string_view(static_cast<const char*>(data), size) : std::string_view();
  }
  /// The result is empty unless this is a list.
  [[nodiscard]] std::span<const Node> items() const {
    if (!is_list()) return {};
    return {static_cast<const Node*>(is_deferred() ? read_deferred(*this) : data), size};
  }
  /// The result is empty unless this is a map. Each key comes once, with the value that kubectl gives it.
  [[nodiscard]] std::span<const MapEntry> entries() const;
  /// Finds the entry with this key, or null. A kConverted key answers to its spelling and to what kubectl makes of it.
  [[nodiscard]] const MapEntry* find(std::string_view key) const;
  [[nodiscard]] Node operator[](std::string_view key) const;

  [[nodiscard]] Node with(unsigned more_flags) const {
    Node copy = *this;
    copy.flags = static_cast<std::uint16_t>(flags | more_flags);
    return copy;
  }
  [[nodiscard]] Node without(unsigned fewer_flags) const {
    Node copy = *this;
    copy.flags = static_cast<std::uint16_t>(flags & ~fewer_flags);
    return copy;
  }
  [[nodiscard]] Location where() const { return source != nullptr ? source->locate(begin) : Location(); }
};

struct MapEntry {
  Node key;
  Node value;
};

inline std::span<const MapEntry> Node::entries() const {
  if (!is_map()) return {};
  return {static_cast<const MapEntry*>(is_deferred() ? read_deferred(*this) : data), size};
}

/// Finds the last of the kConverted keys that kubectl reads as `key`, or null.
[[nodiscard]] const MapEntry* find_converted(std::span<const MapEntry> entries, std::string_view key);

/// Gives an unedited map's entries as its text has them: with `<<` and every twin of a key, and without what `<<`
/// brings.
[[nodiscard]] std::span<const MapEntry> as_written(const Node& map);

/// Finds the second of the keys with this text in an unedited map, which is Absent unless it is written twice.
[[nodiscard]] Node repeated_key(const Node& map, std::string_view key);

/// Tells whether one is an unchanged copy of the other. It takes constant time.
[[nodiscard]] inline bool shared(const Node& a, const Node& b) {
  return a.data == b.data && a.size == b.size && a.kind == b.kind && a.style == b.style;
}

/// Counts leading entries of which both have an unchanged copy. It is quick on a large map, and may miss the last few.
[[nodiscard]] std::size_t count_shared_start(std::span<const MapEntry> a, std::span<const MapEntry> b);

/// Tells whether both are versions, edited or not, of the node written at one place.
[[nodiscard]] inline bool same_origin(const Node& a, const Node& b) {
  return a.source != nullptr && a.source == b.source && a.begin == b.begin && a.end == b.end &&
         a.is_map() == b.is_map() && a.is_list() == b.is_list();
}

/// Compares as data: key order and spelling are free, and 1 equals 1.0.
[[nodiscard]] bool equal(const Node& a, const Node& b);

/// Tells whether the text of `old` can stay where `wanted` is due. It is stricter than `equal`: a bare `yes` is no
/// substitute for a quoted one, since YAML 1.1 readers take it for a boolean.
[[nodiscard]] bool satisfies(const Node& old, const Node& wanted);

/// Tells whether each satisfies the other.
[[nodiscard]] bool interchangeable(const Node& a, const Node& b);

/// Gives a hash that agrees with `equal`. It is not stable between releases.
[[nodiscard]] std::size_t hash(const Node& node);

/// Gives "a map", "an integer" and so on, for messages.
[[nodiscard]] std::string_view describe(Kind kind);

}  // namespace patchset::yaml
