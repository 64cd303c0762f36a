// Runs the job or the build that the shared flags ask for.
#pragma once

#include "patchset/commands/common/command.hpp"
#include "patchset/project/inspect/inspect.hpp"
#include "patchset/project/kustomize/build.hpp"

namespace patchset::commands {

/// Runs the job, with its messages, files and memory going to `response`.
[[nodiscard]] const job::Run& run_into(Response& response, const job::Job& job, const engine::RunSettings& settings,
                                       source::Sources& sources);

/// Gives the settings that the flags ask for, with the tree taken as trusted.
[[nodiscard]] kustomize::BuildSettings build_settings(const Arguments& arguments);

/// Gives the settings for building checkouts, which are trusted only with `-- --enable-alpha-plugins`. Throws Error for
/// flags of kustomize's that do not go with that.
[[nodiscard]] kustomize::BuildSettings settings_for_checkouts(const Arguments& arguments, std::string_view command);

enum class BuildPurpose { Deploy, Compare, Explain };

/// Builds the kustomization of `-k`, with its messages, files and memory going to `response`. Throws Error.
[[nodiscard]] const kustomize::Build& build_into(Response& response, const Request& request, BuildPurpose purpose);

/// One step of a build is the run of a PatchSet, or of a kustomization's own patches.
struct BuildStep {
  const job::Run* run = nullptr;
  const inspect::PatchRun* own_patches = nullptr;  ///< This is null for a PatchSet.
};

struct BuildSteps {
  std::vector<BuildStep> steps{};  ///< They are in the order in which they ran.
  std::string_view output{};
};

[[nodiscard]] inline Flag all_patches_flag(bool& all) {
  return {"--all", &all, "With -k, include kustomize's own patches"};
}

/// Says whether there is a kustomization to build. Throws Error if there is none, and the command has `--all`.
[[nodiscard]] bool wants_build(const Arguments& arguments, bool all);

/// Builds as `build_into` does. With `all` the steps include kustomize's own patches, whose faults are then warnings.
[[nodiscard]] BuildSteps steps_of_build(Response& response, const Request& request, BuildPurpose purpose, bool all);

/// Warns of a `patchset.yaml` beside the top of the tree that nothing lists. Only Argo CD's sidecar applies that.
void warn_of_unlisted_patch_set(const kustomize::Tree& tree, kustomize::Store& store, Diagnostics& diagnostics);

/// Warns of each kustomization among the files of `-f` that builds on something outside them.
void warn_of_unread_bases(const job::Run& run, std::string_view command, Diagnostics& diagnostics);

}  // namespace patchset::commands
