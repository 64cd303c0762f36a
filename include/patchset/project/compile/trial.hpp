// Compiles PatchSets that are not yet on disk, for a command that writes them and their compiled files together.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "patchset/project/rewrite/prover.hpp"

namespace patchset::compile {

struct CompiledTrial {
  rewrite::BuildDifference difference{};  ///< This says how the trial changes the build under the function.
  /// These go on top of the trial's own, and are not proved. There are none after a difference or a refusal.
  rewrite::Changes changes{};
  std::optional<Diagnostic> refusal{};
  /// The patches of each source come from these files. The caller must make sure that none of them is private.
  std::map<std::string, std::set<std::string>> copied_files{};
};

/// Builds a kustomization once, as it is after the trial, and compiles those of its sources that have these real paths.
/// A repository that the trial reads from a directory needs no pin. Throws Error if the build cannot be tried.
[[nodiscard]] CompiledTrial compile_trial(rewrite::Prover& prover, const std::string& directory,
                                          const rewrite::Trial& trial, const std::set<std::string>& sources);

}  // namespace patchset::compile
