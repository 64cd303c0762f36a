// Judges, in the finished build, what its PatchSets could not know of later layers.
#pragma once

#include "patchset/project/kustomize/build.hpp"

namespace patchset::kustomize {

/// Gives the built resources that one of a run's may have become. There are several when a base is used twice. If no
/// name recalls its own, a patch has renamed or deleted it, and they are those that no other resource of the run
/// explains.
[[nodiscard]] std::vector<yaml::Node> successors_of(const krm::Resource& resource, std::span<const krm::Resource> run,
                                                    std::span<const yaml::Node> built);

/// Drops each open finding that a later layer has cured. The others become ordinary findings at their patch's line,
/// which fail where that PatchSet's run is strict. The build has its output, and has not failed.
void judge_last_layer(Build& build);

/// Reports each patched resource that a later layer has moved into a namespace which the patch's bounds deny.
void check_denied_namespaces(Build& build);

}  // namespace patchset::kustomize
