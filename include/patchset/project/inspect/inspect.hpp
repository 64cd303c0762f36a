// Builds a tree, and finds what is wrong with kustomize's own patches in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "patchset/project/inspect/vocabulary.hpp"
#include "patchset/project/kustomize/build.hpp"

namespace patchset::inspect {

/// Holds the patches of one kustomization that kustomize applies in one go, as they ran once in a build.
struct PatchRun {
  const kustomize::Directory* lister = nullptr;
  std::size_t patch_sets_before = 0;  ///< This many of the build's PatchSets had run by then.
  job::Run run{};                     ///< This is our reading of the patches, with its reports.
  /// This is what kustomize made of the run's input. It is null if kustomize failed at these patches, or was not
  /// asked.
  std::shared_ptr<const krm::Input> result{};
};

/// Gives what kustomize made of each resource of the run's input, and Absent for one that it deleted. The run must have
/// a result.
[[nodiscard]] std::vector<yaml::Node> results_by_position(const PatchRun& done);

/// Says how the `target` of one entry fared in one run.
struct Target {
  const kustomize::Directory* lister = nullptr;
  std::string entry{};               ///< This is like `patches[2]`.
  std::optional<Diagnostic> miss{};  ///< This is the finding, if the target is known to have selected nothing.
};

/// An inspection points into the Store.
struct Inspection {
  /// If kustomize failed at a patch, its error is ours, at the patch's line. Its output is not for deployment.
  kustomize::Build build{};
  bool is_built = false;  ///< kustomize has printed the resources, whatever was then found in them.
  std::vector<PatchRun> runs{};
  Diagnostics findings{};  ///< All of them are warnings.
  /// A Component's target that misses here may be meant for another build, so misses are not among the findings.
  std::vector<Target> targets{};
  Diagnostics gaps{};  ///< Each of these says why some patches could not be judged.
};

/// Says when kustomize is asked for its result right after a list of patches. Each look at the resources costs it about
/// as much as printing the build, so it pays to ask only where what it shows later gives cause for doubt.
enum class Results : std::uint8_t { Always, WhereInDoubt };

/// Holds what the rest of the checkout tells of a build.
struct Surroundings {
  Vocabulary* vocabulary = nullptr;  ///< Without this, only the build's own resources show how a field is spelt.
  bool is_patched_later = false;     ///< Flux or Argo CD has patches of its own for the build, which may cure a fault.
};

/// Builds as `kustomize::build` does, and so reports every fault and throws none.
[[nodiscard]] Inspection inspect_build(const kustomize::Tree& tree, const kustomize::BuildSettings& settings,
                                       Results results, kustomize::Store& store, source::Sources& sources,
                                       Surroundings surroundings = {});

}  // namespace patchset::inspect
