// Applies one PatchSet to one input, from files on disk to the engine's result.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "patchset/core/config/patch_set.hpp"
#include "patchset/core/secret/mask.hpp"
#include "patchset/engine/run/run.hpp"
#include "patchset/project/job/manifests.hpp"

namespace patchset::job {

/// A job says what to run. A command may make any number of these, and run them at once.
struct Job {
  std::string config{};  ///< This names the PatchSet's file. If it is empty, a ResourceList may bring the config.
  bool config_is_rewritten = false;
  std::vector<std::string> patch_files{};
  InputRequest input{};

  std::string root{};  ///< If this is empty, the config's directory is the root.
  bool restricted = true;
  std::string default_namespace = "default";
  /// Argo CD puts here what names no namespace. Only `allow` and `deny` go by it.
  std::string destination_namespace{};
  bool lacks_namespace = false;          ///< The caller puts resources into a namespace that it does not tell us.
  std::vector<std::string> overrides{};  ///< Each is `NAME=REF` or `NAME=DIR`.
  std::shared_ptr<engine::RepositoriesMet> repositories_met{};  ///< All jobs of a command share this.
  bool strict = false;
  /// Whether the caller shows no message of a run that succeeds. A likely typo is then an error.
  bool hides_warnings = false;
  bool verbose = false;
  /// If set, it sees the PatchSet and its root before any source is read, and throws Error to refuse them.
  std::function<void(const config::PatchSet&, const std::string& root)> check_sources{};
  /// If set, it gives further overrides for one PatchSet, whose local paths start at `root`.
  std::function<std::vector<engine::Override>(const config::PatchSet&, const std::string& root)> overrides_for{};
  /// If set, it gives a PatchSet that kustomize has sent with the spellings of the user's own file, where it finds
  /// that.
  std::function<config::PatchSet(config::PatchSet, Diagnostics&)> as_written{};
};

/// Holds a job as far as it got: `result` has no plan unless the input and the config could be read.
struct Run {
  Manifests manifests{};
  config::ConfigFile config{};  ///< This has no stream unless it came from a file.
  engine::Result result{};
};

/// Reports every fault, and throws none. The result is only of use if no error was reported.
[[nodiscard]] Run run_job(const Job& job, const engine::RunSettings& settings, source::Sources& sources,
                          Diagnostics& diagnostics);

/// Holds a config that a caller has sent.
struct GivenConfig {
  yaml::Node root{};
  std::shared_ptr<yaml::Arena> memory = std::make_shared<yaml::Arena>();  ///< Owns what the input does not.
};

/// Does as `run_job` does, for manifests that have been read. The job's config file wins over `given`.
[[nodiscard]] Run run_on(const Job& job, Manifests manifests, const GivenConfig& given, engine::RunSettings settings,
                         source::Sources& sources, Diagnostics& diagnostics);

/// Decodes the job's config file. Throws Error if it holds no PatchSet, and reports other faults.
[[nodiscard]] config::ConfigFile read_config_file(const Job& job, Diagnostics& diagnostics);

[[nodiscard]] engine::LoadSettings load_settings(const Job& job);

/// Applies `strict`, of the job or the PatchSet, and says whether no error has been reported.
bool apply_strict(const Job& job, const config::PatchSet& patch_set, Diagnostics& diagnostics);

struct EditedFile : krm::Documents {
  const krm::InputFile& file;
  const FoundFile* found;  ///< This is null for standard input.

  [[nodiscard]] yaml::Rendered rendered() const { return Documents::rendered(file); }
  [[nodiscard]] bool changed() const;
  /// Whether only blank documents are left.
  [[nodiscard]] bool emptied() const;
};

/// Gives every file of the input, changed or not. Their roots may point into `scratch`.
[[nodiscard]] std::vector<EditedFile> edited_files(const Run& run, yaml::Arena& scratch);

/// Gives the created resources that belong to no file of a run on files, in their order.
[[nodiscard]] std::vector<yaml::Node> unplaced_roots(const Run& run);

/// The mask also knows the resources that are created into the file.
[[nodiscard]] secret::Mask mask_for(const engine::Result& result, const krm::InputFile& file);
[[nodiscard]] secret::Mask mask_for(const engine::Result& result, std::span<const std::size_t> positions);

}  // namespace patchset::job
