// Says which builds read a file that has changed, without building anything.
#pragma once

#include <set>
#include <string>

#include "patchset/project/fleet/deployments.hpp"

namespace patchset::fleet {

/// Gives the kustomizations of the graph that read one of the paths, or would if it were there, and all that build on
/// them. That covers the symlinks on the way to a file, and what only a PatchSet or its local library names. Another
/// program's plugin is taken to read all of its kustomization's directory. `root` is that of `--root`, or empty.
[[nodiscard]] std::set<std::string> builds_reading(const std::set<std::string>& paths, const kustomize::Graph& graph,
                                                   kustomize::Store& store, const std::string& root = "");

/// Whether one of the paths is an absolute path, or lies below it or on the way to it.
[[nodiscard]] bool holds_change(const std::set<std::string>& paths, const std::string& path);

/// Whether a PatchSet whose paths start at `root` reads one of the paths.
[[nodiscard]] bool patch_set_reads(const std::set<std::string>& paths, const yaml::Node& patch_set,
                                   const std::string& root);

/// Gives those of `deployments.deployed()` that read a file which differs from a commit. Throws Error.
[[nodiscard]] std::set<std::string> deployed_and_changed(const Deployments& deployments, const std::string& ref,
                                                         kustomize::Store& store, const std::string& root = "");

}  // namespace patchset::fleet
