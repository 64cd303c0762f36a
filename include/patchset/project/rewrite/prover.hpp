// Has kustomize build a kustomization as it is, and as it would be after some changes, and compares the two.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "patchset/base/os/parallel.hpp"
#include "patchset/project/kustomize/build.hpp"
#include "patchset/project/kustomize/mirror.hpp"
#include "patchset/project/rewrite/changes.hpp"

namespace patchset::rewrite {

/// A trial is what a scratch copy has besides the files that the original build read.
struct Trial {
  Changes changes{};
  std::vector<std::string> files{};  ///< The changed build also reads these files, as they are on disk.
  /// Each of these URLs, which need not exist yet, is read from the copy of a directory.
  std::map<std::string, std::string> directories_of_urls{};
  /// Compiled files are built as they are written, and plugins are off unless the tree still has one.
  bool is_as_deployed = false;
};

/// This says how a build would differ after some changes.
struct BuildDifference {
  std::string text{};                ///< It is empty if the build would be the same, and it quotes no value.
  std::vector<Diagnostic> errors{};  ///< If it would fail, these say why. Their files are the user's, by real paths.
};

/// This is the build of a trial, whose paths lead into the scratch copy.
struct TrialBuild {
  const kustomize::Mirror& mirror;
  kustomize::Store& store;
  kustomize::Tree tree{};
  kustomize::Build build{};

  /// Gives the message with the real path of the user's own file.
  [[nodiscard]] Diagnostic in_users_terms(Diagnostic diagnostic) const;
};

/// It writes nothing into the checkout, and it is thread-safe. Its paths are real ones.
class Prover {
 public:
  /// This is a kustomization's build before any change.
  struct Original {
    std::optional<Diagnostic> fault{};
    kustomize::Tree tree{};
    std::string output{};
    std::vector<std::string> patch_set_files{};  ///< Its PatchSets read these files, unknown to kustomize.
    bool reads_unknown_files = false;
  };

  Prover(const kustomize::Graph& graph, kustomize::BuildSettings settings, kustomize::Store& store,
         source::Sources& sources)
      : graph_(graph), settings_(std::move(settings)), store_(store), sources_(sources) {}

  using OnBuild = std::function<void(const kustomize::Build&)>;

  /// Builds each kustomization once, however often it is asked. The first to ask may see the build, which is not kept.
  [[nodiscard]] const Original& original(const std::string& directory, const OnBuild& on_build = {});

  /// Says how a trial would change the build of a kustomization that has one. Throws Error if that cannot be tried.
  /// `on_same` sees the trial's build if that is the same as the original.
  [[nodiscard]] BuildDifference difference(const std::string& directory, const Trial& trial,
                                           const std::function<void(const TrialBuild&)>& on_same = {});

 private:
  [[nodiscard]] kustomize::BuildSettings settings_for(const kustomize::Tree& tree) const;
  [[nodiscard]] Original build_original(const std::string& directory, const OnBuild& on_build);

  const kustomize::Graph& graph_;
  kustomize::BuildSettings settings_;
  kustomize::Store& store_;
  source::Sources& sources_;
  os::OncePerKey<Original> originals_;
};

}  // namespace patchset::rewrite
