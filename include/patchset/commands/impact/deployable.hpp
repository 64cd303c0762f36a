// Finds what somebody may deploy from the checkouts, and renders it under one version of a repository.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "patchset/commands/common/command.hpp"
#include "patchset/commands/common/runs.hpp"
#include "patchset/project/fleet/consumers.hpp"
#include "patchset/project/kustomize/build.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::commands::impact {

struct ListedPatchSet {
  config::PatchSet patch_set{};
  std::string root{};  ///< Its local paths start here.
  bool is_sound = true;
};

/// A deployable is a kustomization, or a PatchSet that no kustomization lists. It points into the Checkouts.
struct Deployable {
  std::string path{};                     ///< It is as the user would write it.
  std::string directory{};                ///< This is the real path of the kustomization, if there is one.
  std::optional<kustomize::Tree> tree{};  ///< Plain manifests have none, nor has what cannot be read.
  /// If this is not empty, it names the file of the last PatchSet, which nothing lists. That patches the tree's build,
  /// or else the manifests of its directory.
  std::string unlisted{};
  std::vector<ListedPatchSet> patch_sets{};  ///< These are all that are known to run.
  Diagnostics faults{};                      ///< With an error among these, nothing can be built.
  bool is_built_on = false;                  ///< Another kustomization has it among its resources.
};

/// Gives the deployables by path, whichever repositories they have. A Component counts only if nothing takes it in.
/// `paths` are those that the checkouts were found by.
[[nodiscard]] std::vector<Deployable> find_deployables(std::span<const std::string> paths,
                                                       const fleet::Checkouts& checkouts, const job::Job& job);

/// Whether one of its known PatchSets has a repository that the job's `overrides_for` replaces.
[[nodiscard]] bool has_new_version(const Deployable& deployable, const job::Job& job);

struct Rendering {
  std::vector<job::Run> runs{};  ///< They are in the order in which they ran.
  std::shared_ptr<const krm::Input> built{};
  std::vector<yaml::Node> resources{};  ///< They point into `runs` and `built`.
  Diagnostics diagnostics{};
  bool needs_trust = false;       ///< The build was refused for what an untrusted checkout may not do.
  bool kustomize_failed = false;  ///< The error is kustomize's own, and not a PatchSet's.
  bool unlisted_has_run = false;  ///< The last of the runs is that of the PatchSet that no kustomization lists.
};

using commands::settings_for_checkouts;

/// Reports every fault, and throws none.
[[nodiscard]] Rendering render(const Deployable& deployable, const kustomize::BuildSettings& settings,
                               kustomize::Store& store, source::Sources& sources);

}  // namespace patchset::commands::impact
