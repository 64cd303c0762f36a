// Finds where a workload keeps its pod templates and containers.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "patchset/core/path/path.hpp"

namespace patchset::path {

/// `$containers` stands for these lists of a pod's `spec`, in this order.
inline constexpr std::array<std::string_view, 2> kContainerLists = {"initContainers", "containers"};

/// Gives the pod templates of a resource, which are the maps with `metadata` and `spec`. A Pod is its own template.
/// For Start::Containers, a resource that has containers in its `spec` and is no pod counts too. `declared` may be
/// null.
[[nodiscard]] std::vector<Place> find_pods(const yaml::Node& resource, Start start = Start::Pod,
                                           const PodTemplates* declared = nullptr);

/// Tells whether the key is `containers`, `initContainers` or the like, whose elements need no image to be containers.
[[nodiscard]] bool is_pod_container_list(std::string_view key);
/// Tells whether the key is one of those, or one under which Spark, Argo Workflows or Tekton keep containers.
[[nodiscard]] bool may_hold_containers(std::string_view key);
/// Tells whether the resource is of a kind that keeps its pods in places of its own, and may have several.
[[nodiscard]] bool has_own_pod_places(const yaml::Node& resource, const PodTemplates* declared);

/// Tells whether `trail` starts with the way to `pod`, or to its like in another element of the same lists.
[[nodiscard]] bool passes_like(std::span<const yaml::Step> trail, const Place& pod);

}  // namespace patchset::path
