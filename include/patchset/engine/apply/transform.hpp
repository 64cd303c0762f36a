// Applies a patch, or all the patches of an entry, to resources.
#pragma once

#include <span>
#include <string_view>

#include "patchset/core/patch/apply.hpp"
#include "patchset/engine/apply/workspace.hpp"

namespace patchset::engine {

/// It does not pay to share the work on fewer resources among the cores.
inline constexpr std::size_t kFewestShared = 256;

/// Applies a patch without a mode. Errors are reported, and leave the resource as it was.
void apply_patch(Workspace& workspace, std::size_t position, const Patch& patch, std::string_view label);

/// Does the same for each of the resources, in order. The cores share the work on many, which changes no result.
void apply_patch(Workspace& workspace, std::span<const std::size_t> positions, const Patch& patch,
                 std::string_view label);

/// Gives what the patch makes of `visible`, a version of the resource, within its bounds. Nothing is committed. Values
/// among `yielding` do not count as set. `before_entry` is what `$from` reads, if the entry has changed the resource
/// already. Throws Error.
[[nodiscard]] patch::Patched transform(Workspace& workspace, std::size_t position, const yaml::Node& visible,
                                       const Patch& patch, const yaml::NodeSet* yielding,
                                       const yaml::Node& before_entry);

/// Does the same without the check for typos. It builds in `arena` and changes nothing else, so several threads may
/// call it at once.
[[nodiscard]] patch::Patched transform_in(yaml::Arena& arena, const Workspace& workspace, const krm::Resource& resource,
                                          const yaml::Node& visible, const Patch& patch,
                                          const yaml::NodeSet* yielding = nullptr, const yaml::Node& before_entry = {},
                                          path::Footprint* footprint = nullptr);

/// Reports the warnings of a `transform`, and notes its skips.
void report_warnings_and_skips(Workspace& workspace, std::size_t position, const Patch& patch, std::string_view label,
                               const patch::Patched& result);

/// Gives those of the resources in which the patch has no place, in their order. The cores share the search.
[[nodiscard]] std::vector<std::size_t> without_place(const Workspace& workspace, std::span<const std::size_t> positions,
                                                     const Patch& patch);

/// Warns if a selected resource in which the patch has no place seems to hold a pod that `at` was meant for.
void report_missed_pod(Workspace& workspace, std::size_t position, const Patch& patch);

/// Says whether `unlessSet` kept the patch from every place that it found.
[[nodiscard]] inline bool was_skipped(const patch::Patched& result) { return result.skips.size() == result.places; }

}  // namespace patchset::engine
