#include "patchset/core/krm/created.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "patchset/base/text/words.hpp"

namespace patchset::krm {
namespace {

constexpr std::string_view kPrefixes = "internal.config.kubernetes.io/prefixes";
constexpr std::string_view kSuffixes = "internal.config.kubernetes.io/suffixes";

/// kustomize notes a resource's name at each prefix, suffix and namespace, even one that changes nothing.
bool has_met_a_namespace(const yaml::Node& root) {
  const auto count = [&](std::string_view key) { return split_list(annotations(root)[key].text()).size(); };
  return count(kPreviousNames) > count(kPrefixes) + count(kSuffixes);
}

}  // namespace

std::optional<std::string_view> common_namespace(std::span<const Resource> resources) {
  std::optional<std::string_view> common;
  for (const Resource& each : resources) {
    if (each.is_created || is_tooling(each.role)) continue;
    const Identity id = Identity::of(each.original);
    if (!is_namespace(id) && each.name.ns == kNoNamespace) continue;
    const std::string_view ns = is_namespace(id) ? id.name : id.ns;
    if (ns.empty() || !has_met_a_namespace(each.original) || ns != common.value_or(ns)) return "";
    common = ns;
  }
  return common;
}

yaml::Node as_part_of_build(const yaml::Node& root, const Resource* target, bool was_given_namespace,
                            yaml::Arena& arena) {
  const Identity id = Identity::of(root);
  yaml::Node noted = set_annotation(arena, root, kBuildId, "created");
  const bool shares_name = target != nullptr && target->id.name == id.name;
  const bool shares_namespace = was_given_namespace && target != nullptr && target->id.ns == id.ns;
  if (was_given_namespace && !shares_namespace)
    noted = append_history(arena, noted, {id.api_version, id.kind, id.name});
  if (!shares_name && !shares_namespace) return noted;
  for (const Name& earlier : target->history) {
    noted = append_history(
        arena, noted,
        {id.api_version, id.kind, shares_name ? earlier.name : id.name, shares_namespace ? earlier.ns : id.ns});
  }
  // Where a base is used twice, kustomize goes by these to tell which copy a reference means.
  for (const std::string_view key : {kPrefixes, kSuffixes})
    noted = set_annotation(arena, noted, key, annotations(target->root)[key].text());
  return noted;
}

std::vector<std::size_t> with_followers(std::span<const std::size_t> positions, std::span<const Resource> resources) {
  std::vector<std::size_t> ordered;
  std::vector<std::size_t> pending(positions.rbegin(), positions.rend());
  while (!pending.empty()) {
    const std::vector<std::size_t>& followers = resources[ordered.emplace_back(pending.back())].followers;
    pending.pop_back();
    pending.insert(pending.end(), followers.rbegin(), followers.rend());
  }
  return ordered;
}

std::string file_name_for(const Identity& identity) {
  const ResourceRef shown = identity.ref();
  std::string name = lower_case(shown.kind) + "_" + shown.name;
  const auto is_unsafe = [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; };
  std::ranges::replace_if(name, is_unsafe, '-');
  // A resource's name may be longer than a file's. Those that then get the same name share the file.
  constexpr std::size_t kLongestStem = 200;
  return name.substr(0, kLongestStem) + ".yaml";
}

yaml::Node in_file(const yaml::Node& root, std::string_view path, std::size_t index, yaml::Arena& arena) {
  yaml::Node placed = root;
  for (const std::string prefix : {"config.kubernetes.io/", "internal.config.kubernetes.io/"}) {
    placed = set_annotation(arena, placed, prefix + "path", path);
    placed = set_annotation(arena, placed, prefix + "index", std::to_string(index));
  }
  return placed;
}

}  // namespace patchset::krm
