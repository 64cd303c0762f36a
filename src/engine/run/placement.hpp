// Decides where in the output each created resource is written.
#pragma once

#include "patchset/engine/apply/workspace.hpp"

namespace patchset::engine {

/// Makes each created resource a follower of its target, or else one of the result's `unplaced`. For `kustomize fn run`
/// and kpt it also notes the file and the place there. Errors are reported.
void place_created(Result& result, const Workspace& workspace);

}  // namespace patchset::engine
