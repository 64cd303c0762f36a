// Shows what a command would write into kustomizations, PatchSets and patches.
#pragma once

#include <span>
#include <string>

#include "patchset/base/os/terminal.hpp"
#include "patchset/project/job/file_edit.hpp"

namespace patchset::commands {

/// Gives the unified diff of the edits in the order of their paths, with secret values masked.
[[nodiscard]] std::string diff_of_edits(std::span<const job::FileEdit> edits, const os::Palette& paint);

}  // namespace patchset::commands
