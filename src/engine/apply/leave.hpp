// Holds a repository to its `allowCreate`. Each check throws Error.
#pragma once

#include <cstddef>

#include "patchset/engine/apply/workspace.hpp"

namespace patchset::engine {

/// Judges a resource that the patch is about to create, by the `deny` of its bounds and by the `allowCreate` of every
/// repository that has a part in it.
void check_may_create(const krm::Resource& made, const Patch& patch, const config::PatchSet& patch_set,
                      yaml::Arena& arena);

/// Refuses an edit by which a repository would turn what may be created into what may not.
void check_stays_allowed(const Workspace& workspace, std::size_t position, const Edit& edit, bool renames);

}  // namespace patchset::engine
