// Makes the resources that entries with `create` ask for.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "patchset/engine/apply/workspace.hpp"

namespace patchset::engine {

/// Makes the patch's resource for each of `targets`, or once for none. Gives the positions, in order, of those that the
/// rest of its use is to see: all but any that `ifExists: keep` has left. Errors are reported. References to the
/// workspace's resources are invalid afterwards.
std::vector<std::size_t> create_resources(Workspace& workspace, std::span<const std::size_t> targets,
                                          const Patch& patch, std::string_view label);

}  // namespace patchset::engine
