// Finds keys in a map in constant time, however large it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "patchset/core/yaml/node.hpp"

namespace patchset::yaml {

/// Small maps, which are nearly all, are scanned and cost no memory. The entries must outlive the index.
class KeyIndex {
 public:
  static constexpr std::size_t kNone = static_cast<std::size_t>(-1);
  static constexpr std::size_t kWorthHashing = 32;

  explicit KeyIndex(std::span<const MapEntry> entries);

  /// The position of the entry that `Node::find` would give, or kNone.
  [[nodiscard]] std::size_t find(std::string_view key) const;
  /// The same for a key of any kind.
  [[nodiscard]] std::size_t find(const Node& key) const;
  /// The same, but a kConverted key answers only to its spelling.
  [[nodiscard]] std::size_t find_spelling(const Node& key) const;
  /// Tells whether two keys have one text, in a map that is worth hashing.
  [[nodiscard]] bool has_twins() const { return has_twins_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t place = 0;  ///< This counts from 1, and is 0 in a free slot.
  };

  [[nodiscard]] std::size_t find_text(std::string_view key) const;
  /// Gives the slot that has the key, or else the free one where it belongs.
  [[nodiscard]] std::size_t slot_for(std::string_view key, std::uint32_t hash) const;

  std::span<const MapEntry> entries_;
  bool may_have_converted_ = true;
  bool has_twins_ = false;
  std::vector<Slot> slots_;  ///< A flat table misses the cache far less often than std::unordered_map does.
};

/// What `KeyIndex::find` gives, by one scan: for a map that is asked too seldom to be worth an index.
[[nodiscard]] inline std::size_t scan_for_key(const Node& map, std::string_view key) {
  const MapEntry* entry = map.find(key);
  return entry != nullptr ? static_cast<std::size_t>(entry - map.entries().data()) : KeyIndex::kNone;
}

}  // namespace patchset::yaml
