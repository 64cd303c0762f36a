// Tells whether one patch may run ahead of another, as a lifted one does of those that stay in `patches`.
#pragma once

#include "patch_occurrence.hpp"

namespace patchset::commands::migrate {

/// Tells whether the order of two entries of one file cannot matter, whatever the bases hold now or later. That is so
/// if they patch different resources, or different fields.
[[nodiscard]] bool commute(const PatchOccurrence& a, const PatchOccurrence& b);

}  // namespace patchset::commands::migrate
