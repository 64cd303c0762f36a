#include "patchset/core/yaml/key_index.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace patchset::yaml {
namespace {

std::uint32_t hash_of_key(std::string_view key) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(key));
}

}  // namespace

KeyIndex::KeyIndex(std::span<const MapEntry> entries) : entries_(entries) {
  if (entries.size() < kWorthHashing) return;
  may_have_converted_ = std::ranges::any_of(entries, [](const MapEntry& entry) { return entry.key.has(kConverted); });
  slots_.resize(std::bit_ceil(entries.size() * 2));
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    if (!entries[i].key.is_scalar()) continue;
    const std::uint32_t key_hash = hash_of_key(entries[i].key.text());
    Slot& slot = slots_[slot_for(entries[i].key.text(), key_hash)];
    has_twins_ = has_twins_ || slot.place != 0;
    if (slot.place == 0) slot = {key_hash, i + 1};
  }
}

std::size_t KeyIndex::slot_for(std::string_view key, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t i = hash & mask;; i = (i + 1) & mask) {
    const Slot& slot = slots_[i];
    if (slot.place == 0 || (slot.hash == hash && entries_[slot.place - 1].key.text() == key)) return i;
  }
}

std::size_t KeyIndex::find_text(std::string_view key) const {
  if (!slots_.empty()) {
    const std::size_t place = slots_[slot_for(key, hash_of_key(key))].place;
    return place != 0 ? place - 1 : kNone;
  }
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i].key.is_scalar() && same_text(entries_[i].key.text(), key)) return i;
  }
  return kNone;
}

std::size_t KeyIndex::find(std::string_view key) const {
  const std::size_t place = find_text(key);
  if (place != kNone || !may_have_converted_) return place;
  const MapEntry* converted = find_converted(entries_, key);
  return converted != nullptr ? converted - entries_.data() : kNone;
}

std::size_t KeyIndex::find(const Node& key) const { return key.is_scalar() ? find(key.text()) : find_spelling(key); }

std::size_t KeyIndex::find_spelling(const Node& key) const {
  if (key.is_scalar()) return find_text(key.text());
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (equal(entries_[i].key, key)) return i;
  }
  return kNone;
}

}  // namespace patchset::yaml
