// Has the user's kustomize build a tree, with each of its PatchSets running in this process.
#pragma once

#include <functional>
#include <optional>

#include "patchset/project/job/job.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::kustomize {

struct Build;
class Mirror;
struct PluginCall;

/// A config of this kind, with `apiVersion: patchset.dev/v1`, shows the resources to a Watcher and changes nothing.
inline constexpr std::string_view kProbeKind = "Probe";

/// A watcher looks into one build while kustomize works on it. Any of its functions may be missing.
struct Watcher {
  /// With this, kustomize builds a scratch copy, in which this has listed probes among the transformers.
  std::function<void(Mirror&)> place_probes{};
  /// This is offered each call of a plugin, with the build so far, and says whether the call was a probe's.
  std::function<bool(const PluginCall&, const Build&)> take_call{};
  /// This is given what kustomize has printed, before that is judged.
  std::function<void(const std::string&)> see_output{};
};

struct BuildSettings {
  job::Job job{};                        ///< The flags for every PatchSet. It names no config and no input.
  std::vector<std::string> arguments{};  ///< These go to kustomize.
  bool keeps_reports = false;
  bool enables_plugins = true;  ///< Without this, kustomize runs only its own, as under Flux.
  bool offline = false;         ///< A remote input is then an error, and kustomize can open no connection.
  bool frozen = false;          ///< An override among declared `args` is then an error.
  /// A tree that is not trusted cannot start a program or widen what a PatchSet may read, and remote bases come by
  /// `untrusted_protocols` only.
  bool is_trusted = true;
  /// Reads the `args` of an exec declaration as a command line. Throws Error.
  std::function<job::Job(std::span<const std::string>)> read_flags{};
  /// These are written as in GIT_ALLOW_PROTOCOL. With `file` or `ssh`, the tree can read any repository that the user
  /// can.
  std::string untrusted_protocols = "https:http:git";
  /// The output is judged only if it is final, which it is not when a PatchSet or an overlay follows.
  bool is_final = true;
  /// Whether the output is printed for deployment, rather than compared or explained.
  bool is_deployed = false;
  /// An opt-in that nothing served is an error if the build ran a PatchSet. With this, it is one in any build.
  bool always_judges_opt_ins = false;
  /// Whether the job's root is that of PATCHSET_ROOT, which under kustomize reaches only an exec function.
  bool root_is_variable = false;
  /// Whether this build is the one that is deployed, by a caller that shows its warnings. If not, a PatchSet that is
  /// declared as a legacy plugin is judged as under kustomize, which hides them.
  bool shows_warnings = false;
  double timeout_seconds = source::RemoteSettings().timeout_seconds;  ///< The command's limit for each fetch.
  Watcher watcher{};
};

/// One call of one PatchSet. A base that is built twice has two.
struct PatchSetRun {
  std::string directory{};         ///< The real path of the kustomization that lists it.
  job::Run run{};                  ///< Its input is kustomize's stream, with places in the user's files.
  job::Job job{};                  ///< The flags that it ran with, the declared ones included.
  std::optional<Plugin> plugin{};  ///< This is the config that ran, unless that lies in a remote base.
};

/// A build's runs point into the Store.
struct Build {
  std::string output{};             ///< This is what kustomize printed, or empty after an error.
  std::vector<PatchSetRun> runs{};  ///< These are in the order in which they ran.
  Diagnostics diagnostics{};        ///< They show no Secret's value, even where they quote kustomize.
  bool needs_trust = false;         ///< Whether it was refused for want of trust, or of a flag that enables plugins.
  bool kustomize_failed = false;    ///< Whether the error is kustomize's own complaint.
};

/// Reports every fault, and throws none. Writes nothing into the tree. Builds may go in parallel.
[[nodiscard]] Build build(const Tree& tree, const BuildSettings& settings, Store& store, source::Sources& sources);

/// Gives the words that start a build, by kustomize or else kubectl. Throws Error if neither is on PATH.
[[nodiscard]] std::vector<std::string> build_command();

}  // namespace patchset::kustomize
