#include "pod_templates.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "patchset/core/config/entry.hpp"
#include "patchset/core/krm/resource.hpp"

namespace patchset::engine {
namespace {

void set_in_paths(std::span<path::Path> paths, const std::shared_ptr<const path::PodTemplates>& declared) {
  for (path::Path& each : paths) {
    if (each.starts_in_pod()) each.pod_templates = declared;
  }
}

void set_in_patterns(std::span<match::BoundPattern> patterns,
                     const std::shared_ptr<const path::PodTemplates>& declared) {
  for (match::BoundPattern& pattern : patterns) {
    if (pattern.fields) set_in_paths(*pattern.fields, declared);
  }
}

}  // namespace

void load_own_pod_templates(Plan& plan) {
  config::PatchSet& patch_set = plan.patch_set;
  plan.pod_templates = std::make_shared<path::PodTemplates>(patch_set.pod_templates);
  const auto own = std::make_shared<const path::PodTemplates>(patch_set.pod_templates);
  const auto set_in_bounds = [&](match::Bounds& bounds) {
    set_in_patterns(bounds.allow, own);
    set_in_patterns(bounds.deny, plan.pod_templates);
  };
  std::ranges::for_each(patch_set.repositories, set_in_bounds, &config::Repository::bounds);
  std::ranges::for_each(patch_set.fragments, set_in_bounds, &config::Entry::bounds);
  std::ranges::for_each(patch_set.patches, set_in_bounds, &config::Entry::bounds);
}

void take_libraries(std::vector<Documents>& files, Plan& plan) {
  const auto take = [&](const yaml::Document& document) {
    if (!krm::is_library(krm::Identity::of(document.root))) return false;
    for (const yaml::Node& item : document.root["podTemplates"].items()) {
      plan.diagnostics.attempt(
          [&] { plan.pod_templates->emplace_back(config::decode_pod_template(item)).is_from_library = true; });
    }
    return true;
  };
  std::vector<Documents> others;
  for (Documents& file : files) {
    if (std::erase_if(file, take) == 0 || !file.empty()) others.push_back(std::move(file));
  }
  files = std::move(others);
}

void set_pod_templates(Patch& patch, const Plan& plan) {
  patch::set_pod_templates(patch.body, plan.pod_templates);
  set_in_paths(patch.options.at, plan.pod_templates);
  if (patch.options.unless_set) set_in_paths(*patch.options.unless_set, plan.pod_templates);
  for (patch::ListRule& rule : patch.options.lists) set_in_paths({&rule.path, 1}, plan.pod_templates);
}

}  // namespace patchset::engine
