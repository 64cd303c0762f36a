// Moves kustomizations' patches into PatchSets or a library, wherever kustomize's builds stay the same.
#pragma once

#include "move.hpp"
#include "patchset/project/job/file_edit.hpp"

namespace patchset::commands::migrate {

struct Outcome {
  std::string path{};  ///< This is the real path of the kustomization's directory.
  bool is_moved = false;
  std::string reason{};  ///< This says why it was left, or where its patches went.
};

struct UsedFragment {
  std::string name{};
  bool is_new = false;
  std::size_t users = 0;
  std::ptrdiff_t saves = 0;  ///< The repository gets shorter by this many lines.
  std::set<std::string> stages{};
};

/// This is what a migration would do. Nothing has been written yet, and the edits point into the Store.
struct Migration {
  std::vector<Outcome> outcomes{};        ///< These are in name order.
  std::vector<UsedFragment> fragments{};  ///< The best comes first.
  std::string plan{};                     ///< This is the text for `--plan`.
  std::vector<job::FileEdit> edits{};     ///< Their order is such that every build works after each.
  /// The report shows the build command with this kustomization. It is empty if all that moves is compiled.
  std::string example{};
  bool example_needs_helm = false;
  yaml::Arena memory{};
};

/// Warns of each kustomization that is left. Throws Error if there is no kustomize, or no room for scratch copies.
[[nodiscard]] Migration migrate(const Settings& settings, kustomize::Store& store, source::Sources& sources,
                                Diagnostics& diagnostics);

}  // namespace patchset::commands::migrate
