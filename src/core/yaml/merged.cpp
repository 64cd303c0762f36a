#include "patchset/core/yaml/merged.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/yaml/key_index.hpp"

namespace patchset::yaml {
namespace {

using KeySet = std::unordered_set<std::string_view>;

/// Adds the key, and says whether it was new. Maps and lists as keys have no twins.
bool claim(KeySet& taken, const Node& key) { return !key.is_scalar() || taken.insert(key.text()).second; }

/// Takes what a `<<` brings that is not yet taken. Of its maps, the first wins.
std::vector<MapEntry> inherit(const MapEntry& merge, KeySet& taken) {
  std::vector<MapEntry> inherited;
  for (const Node& donor : donors(merge.value)) {
    if (!donor.is_map()) {
      throw Error(Code::Syntax, merge.key.where(), "the value of << must be a map or a list of maps",
                  "quote the key if << is meant as text");
    }
    for (const MapEntry& entry : donor.entries()) {
      if (claim(taken, entry.key)) inherited.push_back({entry.key.with(kInherited), entry.value});
    }
  }
  return inherited;
}

Node holding(Node collection, const void* children, std::size_t count) {
  collection.data = children;
  collection.size = static_cast<std::uint32_t>(count);
  return collection;
}

std::vector<MapEntry> inherit_below_own_keys(std::span<const MapEntry> written) {
  KeySet taken;
  for (const MapEntry& entry : written) {
    if (!entry.key.has(kMerges)) claim(taken, entry.key);
  }
  std::vector<MapEntry> entries;
  for (const MapEntry& entry : written) {
    const std::vector<MapEntry> more = entry.key.has(kMerges) ? inherit(entry, taken) : std::vector{entry};
    entries.insert(entries.end(), more.begin(), more.end());
  }
  return entries;
}

bool has_merged_map(const Node& node) {
  return node.has(kMerged) || std::ranges::any_of(node.items(), has_merged_map) ||
         std::ranges::any_of(node.entries(), has_merged_map, &MapEntry::value);
}

}  // namespace

bool needs_merging(std::span<const MapEntry> written) {
  if (written.size() >= KeyIndex::kWorthHashing) {
    return std::ranges::any_of(written, [](const MapEntry& entry) { return entry.key.has(kMerges); }) ||
           KeyIndex(written).has_twins();
  }
  for (std::size_t i = 0; i < written.size(); ++i) {
    const Node& key = written[i].key;
    if (key.has(kMerges)) return true;
    for (const MapEntry& earlier : written.first(i)) {
      if (earlier.key.size == key.size && key.is_scalar() && same_text(earlier.key.text(), key.text())) return true;
    }
  }
  return false;
}

Node merged_map(Node map, std::span<const MapEntry> written, Arena& arena) {
  KeySet taken;
  std::vector<MapEntry> entries;
  for (auto entry = written.rbegin(); entry != written.rend(); ++entry) {
    if (entry->key.has(kMerges)) {
      const std::vector<MapEntry> inherited = inherit(*entry, taken);
      entries.insert(entries.end(), inherited.rbegin(), inherited.rend());
    } else if (claim(taken, entry->key)) {
      entries.push_back(*entry);
    }
  }
  std::reverse(entries.begin(), entries.end());
  // `as_written` finds the map's other form just past its entries.
  entries.push_back({{}, holding(map, arena.keep(written), written.size())});
  return holding(map, arena.keep(std::span<const MapEntry>(entries)), entries.size() - 1).with(kMerged);
}

std::span<const Node> donors(const Node& merge_value) {
  return merge_value.is_list() ? merge_value.items() : std::span(&merge_value, 1);
}

Node with_own_keys_winning(const Node& node, Arena& arena) {
  if (!has_merged_map(node)) return node;
  if (node.is_list()) {
    std::vector<Node> items;
    for (const Node& item : node.items()) items.push_back(with_own_keys_winning(item, arena));
    return holding(node, arena.keep(std::span<const Node>(items)), items.size());
  }
  std::vector<MapEntry> written;
  for (const auto& [key, value] : as_written(node)) written.push_back({key, with_own_keys_winning(value, arena)});
  const std::vector<MapEntry> entries = inherit_below_own_keys(written);
  return holding(node.without(kMerged), arena.keep(std::span(entries)), entries.size());
}

}  // namespace patchset::yaml
