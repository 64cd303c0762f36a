// Gives a source the one translation that all its runs agree on.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "patchset/project/kustomize/build.hpp"
#include "source.hpp"

namespace patchset::compile {

/// This is what one run of one PatchSet comes to. It points to nothing in the run, which may be freed.
struct TranslatedRun {
  const void* config = nullptr;  ///< This is the address of the PatchSet's content in the store.
  const kustomize::Directory* lister = nullptr;
  std::string user{};  ///< This is the real path of the kustomization that it was made for.
  translate::Translation translation{};
  std::set<std::string> copied_files{};
  std::set<std::string> own_files{};
  bool is_overridden = false;
};

[[nodiscard]] bool is_run_of(const Source& source, const TranslatedRun& run);

/// Translates the runs that a build without errors has made of these sources. `user` is the top of the build.
[[nodiscard]] std::vector<TranslatedRun> translate_runs(const kustomize::Build& build, const std::string& user,
                                                        std::span<const Source* const> sources);

/// Fills in the source's translation, or leaves it if its runs differ, or are refused or missing.
void settle_translation(Source& source, std::span<const TranslatedRun> runs);

}  // namespace patchset::compile
