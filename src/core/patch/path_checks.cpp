#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "patchset/core/patch/guide.hpp"
#include "patchset/core/patch/path_checks.hpp"
#include "patchset/core/path/pod.hpp"
#include "patchset/core/schema/catalog.hpp"
#include "patchset/core/schema/near_miss.hpp"

namespace patchset::patch {
namespace {

/// Gives the type that a path's tokens start in.
const schema::Type* start_type(const path::Path& path, const schema::Type* here, const Guide& guide,
                               const yaml::Node& resource) {
  if (path.start == path::Start::Here) return here;
  if (path.start == path::Start::Root) return guide.root_type({});
  std::vector<path::Place> pods = path.pods_for(resource, {});
  if (pods.empty()) return nullptr;
  yaml::Trail& trail = pods.front().trail;
  if (path.start == path::Start::Containers) trail.insert(trail.end(), {{.key = "spec"}, {.key = "containers"}});
  return guide.type_at(trail);
}

Diagnostic misspelt(std::string_view option, const path::Path& path, const schema::NearMiss& miss,
                    const yaml::Node& resource) {
  return {Severity::Warning, Code::NoEffect, path.written.where(),
          fmt::format("{} names {}, but a {} has no field {} there", option, path.text(), resource["kind"].text(),
                      miss.written),
          fmt::format("did you mean {}?", miss.meant)};
}

using yaml::Node;

/// Gives the first path that makes the patch one for pods, or null.
const path::Path* path_to_pods(const Body& body, const Options& options) {
  const auto at = std::ranges::find_if(options.at, &path::Path::starts_in_pod);
  if (at != options.at.end()) return &*at;
  const Operations* operations = std::get_if<Operations>(&body.form);
  if (operations == nullptr) return nullptr;
  const auto operation = std::ranges::find_if(*operations, &path::Path::starts_in_pod, &Operation::path);
  return operation != operations->end() ? &operation->path : nullptr;
}

/// Tells whether `node`, at the end of `trail`, is a container or a list of them. In a `spec`, a name is enough.
bool holds_containers(const Node& node, const yaml::Trail& trail) {
  if (trail.empty() || !path::may_hold_containers(trail.back().key)) return false;
  const bool is_in_pod =
      trail.size() > 1 && path::is_pod_container_list(trail.back().key) && trail[trail.size() - 2].key == "spec";
  const auto is_container = [&](const Node& each) {
    return each["image"].is_string() || (is_in_pod && each["name"].is_string());
  };
  return is_container(node) || std::ranges::any_of(node.items(), is_container);
}

/// Looks for containers that are not reached. If it finds some, `trail` is left there.
template <typename IsReached>
bool has_stray_containers(const Node& node, yaml::Trail& trail, const IsReached& is_reached) {
  const auto is_below = [&](const yaml::Step& step, const Node& child) {
    if (!child.is_collection()) return false;
    trail.push_back(step);
    if (has_stray_containers(child, trail, is_reached)) return true;
    trail.pop_back();
    return false;
  };
  if (holds_containers(node, trail)) return !is_reached(trail);
  for (std::size_t i = 0; i < node.items().size(); ++i) {
    if (is_below(yaml::named_step(i, node.items()[i]), node.items()[i])) return true;
  }
  return std::ranges::any_of(node.entries(), [&](const yaml::MapEntry& entry) {
    const bool is_status = trail.empty() && entry.key.text() == "status";
    const bool is_for_chart = trail.size() == 1 && entry.key.text() == "values";
    return !is_status && !is_for_chart && is_below({.key = entry.key.text()}, entry.value);
  });
}

}  // namespace

std::optional<Diagnostic> find_near_miss_in_field(const path::Path& field, const schema::Catalog& catalog,
                                                  const yaml::Node& resource) {
  const Options as_places{.at = {field}};
  const Options* const only = &as_places;
  const Guide guide(catalog, {&only, 1}, resource);
  const auto miss = schema::find_near_miss(field.tokens, start_type(field, guide.root_type({}), guide, resource));
  return miss ? std::optional(misspelt("fields", field, *miss, resource)) : std::nullopt;
}

std::vector<Diagnostic> find_near_misses(const Options& options, const schema::Catalog& catalog,
                                         const yaml::Node& resource) {
  const Options* const only = &options;
  const Guide guide(catalog, {&only, 1}, resource);
  const schema::Type* root = guide.root_type({});
  std::vector<Diagnostic> warnings;
  // A path is only misspelt if it is so from every place.
  const auto check = [&](std::string_view option, const path::Path& path, std::span<const schema::Type* const> places) {
    std::optional<schema::NearMiss> miss;
    for (const schema::Type* here : places) {
      miss = schema::find_near_miss(path.tokens, start_type(path, here, guide, resource));
      if (!miss) return;
    }
    if (!miss) return;
    warnings.push_back(misspelt(option, path, *miss, resource));
  };

  std::vector<const schema::Type*> places;
  for (const path::Path& at : options.at) {
    check("at", at, {&root, 1});
    places.push_back(schema::type_after(at.tokens, start_type(at, root, guide, resource)));
  }
  if (options.at.empty()) places.push_back(root);
  for (const ListRule& rule : options.lists) check("lists", rule.path, places);
  for (const path::Path& guard : options.unless_set.value_or(std::vector<path::Path>()))
    check("unlessSet", guard, places);
  return warnings;
}

std::optional<Diagnostic> find_missed_pod(const Body& body, const Options& options, const Node& resource) {
  const path::Path* path = path_to_pods(body, options);
  std::optional<Diagnostic> missed = path != nullptr ? find_missed_pod(*path, options.at, resource) : std::nullopt;
  if (missed && options.on_no_match == OnNoMatch::Ignore) missed->is_likely_typo = false;
  return missed;
}

std::optional<Diagnostic> find_missed_pod(const path::Path& path, std::span<const path::Path> others,
                                          const Node& resource) {
  if (schema::built_in_kind(resource["apiVersion"].text(), resource["kind"].text()) != nullptr) return std::nullopt;
  // A policy describes pods, but runs none.
  if (resource["apiVersion"].text().starts_with("kyverno.io/")) return std::nullopt;
  const std::vector<path::Place> pods = path::find_pods(resource, path::Start::Containers, path.pod_templates.get());
  const auto is_reached = [&](const yaml::Trail& list) {
    const auto has_it = [&](const path::Place& pod) {
      return pod.trail.size() + 2 == list.size() && path::passes_like(list, pod);
    };
    const auto leads_there = [&](const path::Path& other) {
      return other.relate(list, resource) != path::Relation::Apart;
    };
    return std::ranges::any_of(pods, has_it) || std::ranges::any_of(others, leads_there);
  };
  yaml::Trail list;
  if (!has_stray_containers(resource, list, is_reached)) return std::nullopt;
  Diagnostic missed{Severity::Warning, Code::NoMatch, path.written.where(),
                    fmt::format("it seems to hold a pod that {} does not find, with its containers at {}", path.text(),
                                path::to_pointer(list)),
                    "the places of this kind's pods are not known; name the map that has spec.containers in "
                    "`podTemplates`, write out that path too, or leave the kind out with `target` or `deny`"};
  // Steps and sidecars are only like a pod's containers, so a rule for pods may well not be meant for them.
  missed.is_likely_typo = path::is_pod_container_list(list.back().key);
  return missed;
}

}  // namespace patchset::patch
