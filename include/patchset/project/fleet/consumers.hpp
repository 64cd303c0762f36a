// Finds the PatchSets in any number of checkouts, which it does not trust, and rewrites their files.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "patchset/base/os/parallel.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/job/job.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::fleet {

/// A file may hold PatchSets as documents, in a List, or inline in a kustomization.
class PatchSetFile {
 public:
  /// Throws Error if the text does not parse.
  PatchSetFile(job::FoundFile found, std::string bytes);

  [[nodiscard]] const job::FoundFile& found() const { return found_; }
  [[nodiscard]] const SourceText& source() const { return *stream_.source; }
  [[nodiscard]] const std::shared_ptr<yaml::Arena>& memory() const { return memory_; }
  [[nodiscard]] const std::vector<yaml::Node>& patch_sets() const { return patch_sets_; }

  using Replacements = std::vector<std::pair<yaml::Node, yaml::Node>>;

  /// Gives the file's bytes with new versions of some of its PatchSets, and all else as it was. Throws Error.
  [[nodiscard]] std::string with(const Replacements& replacements, yaml::Arena& arena) const;

 private:
  void collect(const yaml::Node& document);

  job::FoundFile found_;
  std::shared_ptr<yaml::Arena> memory_ = std::make_shared<yaml::Arena>();
  yaml::Stream stream_;
  std::vector<std::pair<yaml::Node, yaml::Stream>> inline_streams_;  ///< Each comes with the string that holds it.
  std::vector<yaml::Node> patch_sets_;
};

struct Consumer {
  std::string path{};                          ///< This is the path of its file, as the user would write it.
  std::string label{};                         ///< This adds the PatchSet's name if the file has several.
  std::shared_ptr<const PatchSetFile> file{};  ///< This is null if the file cannot be read.
  config::PatchSet patch_set{};
  engine::LoadSettings settings{};
  kustomize::Graph::Directories listers{};
  Diagnostics diagnostics{};  ///< With an error among these, the PatchSet may be incomplete.
};

struct Checkouts {
  std::vector<std::string> directories{};  ///< These are the real paths of the directories that were searched.
  std::vector<Consumer> consumers{};       ///< They are sorted by path, and then as their file has them.
  std::unique_ptr<kustomize::Store> store = std::make_unique<kustomize::Store>();
  std::vector<std::string> kustomizations{};  ///< These are the real paths of those that the search found, in order.
  kustomize::Graph graph{};                   ///< It holds them, and all that they build on.
  /// Each of these names a file or directory that may hold a PatchSet and was not searched. All have been reported.
  std::vector<Diagnostic> unsearched{};
};

enum class KustomizationSearch {
  InPaths,
  /// Those in the git checkout around each path count too. Outside git, the working directory stands for the checkout.
  InWholeCheckouts,
};

/// Each path is a directory to search, or a file that must hold a PatchSet. A search follows no symlink and reads only
/// regular files. What concerns no one PatchSet goes to `diagnostics`. `job` gives the settings for loading.
[[nodiscard]] Checkouts find_consumers(std::span<const std::string> paths, const job::Job& job,
                                       const os::Progress& progress, Diagnostics& diagnostics,
                                       KustomizationSearch search = KustomizationSearch::InPaths);

/// Gives the one of the searched directories that an absolute path lies in, or an empty string.
[[nodiscard]] std::string directory_around(std::span<const std::string> searched, const std::filesystem::path& path);

/// Whether an absolute path lies in a checkout or a searched directory, and git ignores it. The path need not exist.
[[nodiscard]] bool is_ignored(std::span<const std::string> searched, const std::filesystem::path& path);

/// Gives the absolute path of a name, with symlinks resolved in its directories but not in the name itself.
[[nodiscard]] std::filesystem::path place_of_name(const std::filesystem::path& name);

/// Gives the text of a regular file in UTF-8, and an empty string for anything else. Throws Error.
[[nodiscard]] std::string read_regular_file(const std::string& path);

}  // namespace patchset::fleet
