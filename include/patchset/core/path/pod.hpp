// Finds where a workload keeps its pod templates and containers.
#pragma once

#include <array>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "patchset/core/path/path.hpp"

namespace patchset::path {

/// `$containers` stands for these lists of a pod's `spec`, in this order.
inline constexpr std::array<std::string_view, 2> kContainerLists = {"initContainers", "containers"};

/// Kubernetes' own kinds have their pod at the first of these that holds one, and so does any resource in which no
/// rule finds one, such as an MPIJob of v1alpha1.
inline constexpr std::array<std::string_view, 3> kUsualPodPaths = {"/spec/template", "/spec/jobTemplate/spec/template",
                                                                   "/template"};

/// Gives the pod templates of a resource, which are the maps with `metadata` and `spec`. A Pod is its own template.
/// For Start::Containers, a resource that has containers in its `spec` and is no pod counts too. `declared` may be
/// null.
[[nodiscard]] std::vector<Place> find_pods(const yaml::Node& resource, Start start = Start::Pod,
                                           const PodTemplates* declared = nullptr, Footprint* footprint = nullptr);

/// Gives the kinds that may have pods anywhere but in the usual places.
[[nodiscard]] std::set<std::string_view> kinds_with_own_pods(const PodTemplates* declared);

/// Tells whether the key is `containers`, `initContainers` or the like, whose elements need no image to be containers.
[[nodiscard]] bool is_pod_container_list(std::string_view key);
/// Tells whether the key is one of those, or one under which Spark, Argo Workflows or Tekton keep containers.
[[nodiscard]] bool may_hold_containers(std::string_view key);
/// Tells whether the resource is of a kind that keeps its pods in places of its own, and may have several.
[[nodiscard]] bool has_own_pod_places(const yaml::Node& resource, const PodTemplates* declared);

/// Tells whether `trail` starts with the way to `pod`, or to its like in another element of the same lists.
[[nodiscard]] bool passes_like(std::span<const yaml::Step> trail, const Place& pod);

}  // namespace patchset::path
