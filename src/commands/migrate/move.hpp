// Works out the changes to files that put the patches of one file into a PatchSet.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "patch_list_file.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/project/kustomize/build.hpp"
#include "patchset/project/rewrite/changes.hpp"
#include "patchset/project/rewrite/file_references.hpp"
#include "patchset/project/rewrite/protected_files.hpp"

namespace patchset::commands::migrate {

/// A route is how kustomize is to start a new PatchSet, or else do without it.
enum class Route { Plugin, Exec, Container, Compiled };

inline constexpr std::string_view kImage = "patchset:dev";

struct Settings {
  std::vector<std::string> directories{};
  Route route = Route::Plugin;
  bool is_route_chosen = false;  ///< The user has named the route, and so vouches that the builds can take it.
  std::string library{};         ///< Unless this is empty, only repeated patches move, and into this directory.
  std::string url{};             ///< Consumers fetch the library from here, or read its directory if this is empty.
  std::string ref{};
  std::string plan_to_follow{};
  std::vector<std::string> excludes{};
  kustomize::BuildSettings build{};
  os::Progress progress = [](std::string_view) {};
};

/// This is the library that entries with `use` need.
struct LibraryLink {
  std::string name{};
  std::string directory{};  ///< It is absolute.
};

/// A move says how one file is to be migrated.
struct Move {
  const PatchListFile* list_file = nullptr;
  PatchLists lists{};  ///< These are the PatchSets' entries. Their paths start where those of `list_file` do.
  /// If this is set, a kustomization keeps each entry that no use replaces.
  const LibraryLink* library = nullptr;
  std::set<std::string> headings_that_stay{};  ///< These comments are also about entries that are not replaced.
  std::string relies_on{};                     ///< This is the text of the new fragments that it uses.
  bool tolerates_typos = false;                ///< A new PatchSet gets `strict: false`.
  /// These entries must not be replaced, each for the error that its use got.
  std::map<const Entry*, std::string> refused{};
  std::vector<Diagnostic> notes{};

  // `draw_up` fills these in.
  Changes files{};
  std::string early_file{};  ///< This is the real path of the PatchSet with the early entries, if there are any.
  std::string late_file{};   ///< This is the same for the late entries.
  std::set<std::string> to_compile{};  ///< This holds those of the two files that are to be compiled.

  [[nodiscard]] std::set<const Entry*> replaced() const;
  /// Gives the patch files that its file no longer names.
  [[nodiscard]] std::set<std::string> released_files() const;
};

/// This is what the steps of one migration share.
struct MigrationContext {
  const Settings& settings;
  const Checkouts& checkouts;
  const FileReferences& references;
  ProtectedFiles& protected_files;
  kustomize::Store& store;
  yaml::Arena& arena;
  std::set<std::string> excluded{};  ///< `--exclude` names these kustomizations.

  /// Tells whether the user has asked for a kustomization to be migrated.
  [[nodiscard]] bool covers(const std::string& directory) const {
    return checkouts.covers(directory) && !excluded.contains(directory);
  }
  /// Says why a file must stay as it is, although the `leavers` no longer name it, or gives an empty string.
  [[nodiscard]] std::string reason_to_keep(const std::string& file, const std::set<std::string>& leavers = {}) const;
};

/// Tells whether an entry of `repositories` is the library, in a PatchSet whose paths start at `root`.
[[nodiscard]] bool leads_to_library(const yaml::Node& repository, const std::string& root, const LibraryLink& library,
                                    const Settings& settings);

/// Works out the files of a move. It moves and copies no patch file or schema, and throws Error if it would have to.
void draw_up(Move& move, const MigrationContext& context);

/// Gives the number of lines that a file and its new neighbours grow by before their first use of the library.
[[nodiscard]] std::ptrdiff_t lines_to_link(const PatchListFile& list_file, const LibraryLink& library,
                                           const MigrationContext& context);

}  // namespace patchset::commands::migrate
