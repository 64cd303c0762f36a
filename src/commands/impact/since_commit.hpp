// Works out what the edits since a commit do to all that is deployed.
#pragma once

#include <span>
#include <string>

#include "impact.hpp"

namespace patchset::commands::impact {

/// Compares each consumer that reads a changed file with what it was at `ref`. Throws Error if that cannot be begun.
[[nodiscard]] Impact assess_edits(std::span<const std::string> directories, const std::string& ref,
                                  const kustomize::BuildSettings& settings, source::Sources& sources,
                                  const os::Progress& progress, Diagnostics& diagnostics);

}  // namespace patchset::commands::impact
