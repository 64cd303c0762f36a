#include "patchset/cli/secrets.hpp"

#include <algorithm>
#include <unordered_set>

#include "patchset/krm/annotations.hpp"
#include "patchset/krm/resource.hpp"
#include "patchset/yaml/edit.hpp"
#include "patchset/yaml/layout.hpp"

namespace patchset::cli {
namespace {

using yaml::Node;

/// kubectl's annotation repeats the data, and a record's digests would let a guess be checked.
bool is_secret_place(std::span<const yaml::Step> path) {
  if (path.empty()) return false;
  if (path[0].key == "data" || path[0].key == "stringData") return true;
  return path.size() > 2 && path[1].key == "annotations" &&
         (path[2].key == "kubectl.kubernetes.io/last-applied-configuration" || path[2].key == krm::kApplied);
}

/// Values are known by their characters' address, which an alias shares with its anchor.
void gather_secrets(const Node& node, yaml::Path& path, std::unordered_set<const void*>& secrets) {
  if (!node.text().empty() && is_secret_place(path)) secrets.insert(node.data);
  for (const Node& item : node.items()) gather_secrets(item, path, secrets);
  // What `<<` brings but the map overrides is as secret as the rest.
  for (const auto& [key, value] :
       std::span(node.entries().data(), node.entries().size() + (node.has(yaml::kMergeKey) ? 1 : 0))) {
    path.push_back({.key = key.text()});
    gather_secrets(value, path, secrets);
    path.pop_back();
  }
}

void gather_from_resources(const Node& node, bool any_kind, std::unordered_set<const void*>& secrets) {
  yaml::Path path;
  if (node.is_list() || krm::is_list(node)) {
    for (const Node& item : (node.is_list() ? node : node["items"]).items())
      gather_from_resources(item, any_kind, secrets);
  } else if (any_kind || krm::Identity::of(node).is_secret() || node["stringData"].exists()) {
    gather_secrets(node, path, secrets);
  }
}

void gather_ranges(const Node& node, const std::unordered_set<const void*>& secrets, std::vector<ByteRange>& ranges) {
  if (node.has(yaml::kAlias)) return;
  if (node.is_scalar() && secrets.contains(node.data)) ranges.push_back({node.begin, node.end});
  if (!node.is_collection()) return;
  for (const yaml::Entry& child : yaml::written_children(node)) gather_ranges(child.value, secrets, ranges);
}

}  // namespace

std::vector<ByteRange> secret_ranges(const yaml::Stream& stream, bool any_kind) {
  std::vector<ByteRange> ranges;
  for (const yaml::Document& document : stream.documents) {
    std::unordered_set<const void*> secrets;
    gather_from_resources(document.root, any_kind, secrets);
    if (!secrets.empty()) gather_ranges(document.root, secrets, ranges);
  }
  return ranges;
}

Node masked(yaml::Arena& arena, const Node& value, yaml::Path path) {
  if (!value.is_map()) return value.is_set() && is_secret_place(path) ? yaml::make_string(arena, kMask) : value;
  std::vector<yaml::Entry> entries;
  for (const auto& [key, child] : value.entries()) {
    path.push_back({.key = key.text()});
    // Made anew, so that no comment comes along.
    entries.push_back({yaml::make_string(arena, key.text()), masked(arena, child, path)});
    path.pop_back();
  }
  return yaml::with_entries(arena, yaml::empty_map(), entries);
}

}  // namespace patchset::cli
