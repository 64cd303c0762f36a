// Declares the ways in which a run of kustomize's own patches is judged.
#pragma once

#include <span>
#include <vector>

#include "patchset/core/path/path.hpp"
#include "patchset/project/inspect/inspect.hpp"

namespace patchset::inspect {

[[nodiscard]] inline yaml::Node value_at(yaml::Node value, std::span<const yaml::Step> trail) {
  for (const yaml::Step& step : trail) value = path::follow(value, step);
  return value;
}

/// Gives the faults that the engine met in reading and applying the patches, with hints that fit a kustomization. It
/// leaves out what the functions below report, the faults that only follow from an earlier one, and an order that is
/// put right in `built`.
[[nodiscard]] std::vector<Diagnostic> faults_of(const PatchRun& done, std::span<const yaml::Node> built = {});

/// Gives each target of the run, with a finding at the field that keeps it from selecting anything.
[[nodiscard]] std::vector<Target> targets_of(const PatchRun& done);

struct Differences {
  std::vector<Diagnostic> findings{};
  bool has_unknown_cause = false;  ///< kustomize has changed a resource that no patch reaches in our reading.
};

/// Compares kustomize's result with ours, which must be whole. With `may_know_more`, kustomize may have merge keys for
/// custom kinds that we have not seen.
[[nodiscard]] Differences differences_in(const PatchRun& done, bool may_know_more);

/// Whether kustomize's result may not have been ours, going by the input of the `later` runs and by the finished build.
/// Those also show the work of other transformers, so a doubt is no finding.
[[nodiscard]] bool may_differ(const PatchRun& done, std::span<const PatchRun> later, std::span<const yaml::Node> built);

/// Gives a catalog with the CRDs among `built` for the kinds that the run patched, and for no others, since a large one
/// is slow to read.
[[nodiscard]] schema::Catalog catalog_for(const PatchRun& done, std::span<const yaml::Node> built);

/// Gives what the API server would refuse of that which the patches wrote, unless a later layer cures it in `built`.
/// If `built` is patched later, only likely typos are given.
[[nodiscard]] std::vector<Diagnostic> refusals_in(const PatchRun& done, std::span<const yaml::Node> built,
                                                  const schema::Catalog& catalog, bool is_patched_later);

/// Gives the slips that the patches write where no schema applies: of a key that the resources have there, of a word of
/// the vocabulary, which may be null, and in a value that lasts into `built`.
[[nodiscard]] std::vector<Diagnostic> misspellings_in(const PatchRun& done, std::span<const yaml::Node> built,
                                                      const schema::Catalog& catalog, Vocabulary* vocabulary);

/// Whether a merge patch puts a number or a boolean in the place of a string. kustomize makes a string of it if the old
/// one had quotes, but a probe has taken off those that change nothing, so only a build without probes tells.
[[nodiscard]] bool may_inherit_quotes(const PatchRun& done);

/// Gives the values that inherit quotes in the `plain` build, and are refused for it.
[[nodiscard]] std::vector<Diagnostic> inherited_quotes_in(const PatchRun& done, std::span<const yaml::Node> probed,
                                                          std::span<const yaml::Node> plain,
                                                          const schema::Catalog& catalog);

}  // namespace patchset::inspect
