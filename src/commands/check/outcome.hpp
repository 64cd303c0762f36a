// Checks one deployed kustomization.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "patchset/base/os/parallel.hpp"
#include "patchset/project/fleet/deployments.hpp"
#include "patchset/project/inspect/inspect.hpp"

namespace patchset::commands::check {

enum class Status : std::uint8_t { Ok, Findings, Broken, NotChecked };

struct Outcome {
  std::string directory{};  ///< This is the kustomization's real path.
  std::string path{};       ///< This is the path as the user would write it.
  Status status = Status::Ok;
  Diagnostics findings{};   ///< Those that keep it from building are errors, and the others are warnings.
  Diagnostics obstacles{};  ///< These say why it was not checked, or not all of it.
  std::vector<inspect::Target> targets{};
};

/// A checker is thread-safe.
class Checker {
 public:
  Checker(const fleet::Deployments& deployments, kustomize::BuildSettings settings, kustomize::Store& store,
          source::Sources& sources);

  /// Reports every fault, and throws none. Targets that miss are not yet among the findings.
  [[nodiscard]] Outcome check(const std::string& directory);

 private:
  void check_tree(const kustomize::Tree& tree, Outcome& outcome);
  void apply_as_sidecar(const std::string& file, std::string output, Outcome& outcome);
  /// Whether a build that failed here may succeed where it is deployed. The reason is then among the obstacles.
  bool is_in_doubt(const kustomize::Tree* tree, bool kustomize_failed, Outcome& outcome) const;
  void judge_failure(const kustomize::Tree& tree, const kustomize::Build& build, Outcome& outcome);
  [[nodiscard]] Diagnostics complaint_of_innermost(const kustomize::Tree& tree, const kustomize::Build& build);

  const fleet::Deployments& deployments_;
  kustomize::BuildSettings settings_;
  kustomize::Store& store_;
  source::Sources& sources_;
  inspect::Vocabulary vocabulary_{deployments_.tops()};
  os::OncePerKey<Diagnostics> complaints_;  ///< kustomize has said this of a base by itself.
};

}  // namespace patchset::commands::check
