// Finds what would make a build wrong without a word from kustomize.
#pragma once

#include "patchset/project/kustomize/build.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::kustomize {

/// Whether kustomize is given this switch, such as `--enable-exec`.
[[nodiscard]] bool is_switched_on(std::span<const std::string> arguments, std::string_view flag);

/// kustomize turns helm on with plugins, unasked. A tree that is not trusted gets it only with `--enable-helm`.
[[nodiscard]] bool may_run_helm(const BuildSettings& settings);

/// Other programs' container functions run only if the user has given kustomize `--enable-alpha-plugins`.
[[nodiscard]] bool may_run_containers(const BuildSettings& settings);

/// Whoever reads a pipe or a device may wait for ever, and a checkout can link to one. This throws Error for such a
/// path. A build that is not trusted does so for all of its inputs.
void refuse_special_file(const std::string& path);

/// Reports each function that kustomize would skip, and whatever the settings forbid, as faults of the build.
void check_before_build(const Tree& tree, const BuildSettings& settings, Build& build);

/// Says which faults of a finished output are errors.
struct DeployRules {
  bool judges_opt_ins = true;  ///< Without this, an opt-in that nothing served is a warning.
  bool is_deployed = true;     ///< Without this, ciphertext that nothing can decrypt is a warning.
  bool judges_tooling = true;  ///< Without this, a run's documents that are no resources are passed over.
};

/// Reports what a last run leaves in another state than its author meant: an opt-in that nothing served, a PatchSet
/// among the resources, and ciphertext that can no longer be decrypted.
void check_deployable(const job::Run& run, const DeployRules& rules, Diagnostics& diagnostics);

/// Reports the same faults in the text of a build, with places in the tree's files.
void check_output(const std::string& output, const Tree& tree, const DeployRules& rules, Store& store,
                  Diagnostics& diagnostics);

/// Warns of each file that is listed as a plugin and holds no config.
void warn_of_empty_plugin_files(const Tree& tree, Store& store, Diagnostics& diagnostics);

/// kustomize finds a plugin by joining its config's names to a path, unchecked, so a config can name any program. This
/// throws Error if kustomize could find a config, or a local directory, that the tree does not show.
void check_nothing_is_hidden(const Tree& tree);

/// Whether a kustomization that is listed as a plugin may give other configs than its files hold.
[[nodiscard]] bool may_change_configs(const Tree& tree);

}  // namespace patchset::kustomize
