// Tells a build that cannot be made here from one that is broken.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "patchset/project/kustomize/build.hpp"

namespace patchset::fleet {

/// Whether a build depends on nothing but local files, kustomize and patchset.
[[nodiscard]] bool is_self_contained(const kustomize::Tree& tree);

/// Whether one of these errors comes of this machine or this command, so that the same files may build elsewhere.
[[nodiscard]] bool has_outside_cause(const Diagnostics& diagnostics);

struct FailedBuild {
  std::string path{};                     ///< Messages call it this.
  std::string directory{};                ///< This is the real path of its kustomization, if it has one.
  const kustomize::Tree* tree = nullptr;  ///< This is null if it could not be read.
  bool kustomize_failed = false;
  std::span<const std::string> libraries{};  ///< These are the absolute paths of local libraries that it needs.
};

/// Says why a build that failed here may succeed where it is deployed, if its errors leave that unsaid. `searched` are
/// the real paths of the directories that the command was given.
[[nodiscard]] std::optional<Diagnostic> doubt_about_failure(const FailedBuild& failed, const kustomize::Graph& graph,
                                                            std::span<const std::string> searched,
                                                            const kustomize::BuildSettings& settings);

}  // namespace patchset::fleet
