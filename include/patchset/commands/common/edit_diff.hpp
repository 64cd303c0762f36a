// Shows what a command would write into kustomizations, PatchSets and patches.
#pragma once

#include <span>
#include <string>

#include "patchset/base/os/terminal.hpp"
#include "patchset/project/job/file_edit.hpp"

namespace patchset::commands {

/// Gives the way to a real path from the working directory, so that it does not depend on where the checkout lies.
[[nodiscard]] std::string relative_name(const std::string& path);

/// Gives the unified diff of the edits in the order of their paths, with secret values masked.
[[nodiscard]] std::string diff_of_edits(std::span<const job::FileEdit> edits, const os::Palette& paint);

}  // namespace patchset::commands
