// Gathers the `podTemplates` of a PatchSet and of its Libraries, and hands them to the plan's paths.
#pragma once

#include <vector>

#include "patchset/engine/plan/plan.hpp"
#include "reader.hpp"

namespace patchset::engine {

/// Starts the plan's list with the PatchSet's own. `deny` follows the whole list, and `allow` only those, since a
/// library must not be able to widen its own bounds.
void load_own_pod_templates(Plan& plan);

/// Adds those of any Library among the files, and takes it out of them.
void take_libraries(std::vector<Documents>& files, Plan& plan);

/// Has all of the patch's paths find pods by the plan's list, which may still grow.
void set_pod_templates(Patch& patch, const Plan& plan);

}  // namespace patchset::engine
