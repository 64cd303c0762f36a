// Finds the files of PatchSets that kustomizations run, with each entry that names one or what was generated from it.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/project/compile/compile.hpp"
#include "patchset/project/kustomize/graph.hpp"
#include "patchset/project/translate/translate.hpp"

namespace patchset::compile {

/// A listing is one entry of a kustomization's list.
struct Listing {
  const kustomize::Directory* lister = nullptr;  ///< The entry is for the build of this kustomization.
  const kustomize::Directory* holder = nullptr;  ///< This has the entry, and is the lister or a directory of configs.
  std::string_view field{};
  std::size_t position = 0;
  bool is_generated = false;  ///< It names a compiled or created file.

  [[nodiscard]] yaml::Node entry() const { return holder->field(field).items()[position]; }
};

/// A source is a file, or an inline text, that holds PatchSets and perhaps other configs. It is compiled as a whole.
struct Source {
  std::string path{};  ///< This is its real path. An inline text is to be moved there.
  bool is_inline = false;
  const yaml::Stream* stream = nullptr;     ///< This is null if nothing runs it, and only generated files remain.
  std::vector<Listing> listings{};          ///< These entries run it.
  std::vector<Listing> created_listings{};  ///< These entries name its created file.
  translate::Settings settings{};

  // These are filled in once it is translated.
  translate::Translation translation{};  ///< It has no heads. With a refusal, the source stays as it is.
  std::set<std::string> copied_files{};  ///< Its patches come from these local files.
  std::set<std::string> own_files{};     ///< It reads these patches and fragments, which belong to no library.

  [[nodiscard]] bool is_compiled() const;
  [[nodiscard]] bool is_left() const { return translation.refusal.has_value(); }
  /// Gives the real path of the file that it is written in today.
  [[nodiscard]] const std::string& file() const { return is_inline ? listings.front().holder->file->path : path; }
  /// Keeps the first reason that it is given.
  void leave(Diagnostic reason);
  void leave(Location where, std::string message, std::string hint);
};

/// Gives the sources that these kustomizations run, or whose created file they list, in the order of their paths.
/// A created file that has outlived its PatchSet stands for a source that is left.
/// Calls `on_unreadable` with each kustomization that lists a plugin's file which cannot be read.
[[nodiscard]] std::vector<Source> find_sources(
    std::span<const kustomize::Directory* const> listers, kustomize::Store& store,
    const std::function<void(const kustomize::Directory&, const Diagnostic&)>& on_unreadable);

/// Gives the sources of a tree that kustomize has built.
[[nodiscard]] std::vector<Source> sources_in(const kustomize::Tree& tree, kustomize::Store& store);

/// Gives what the kustomizations below the given directories run, in their bases too, with the entries that are to be
/// edited or that depend on the generated files. Reports the kustomizations that cannot be read.
[[nodiscard]] std::vector<Source> sources_in_scope(const rewrite::Checkouts& checkouts, const Request& request,
                                                   kustomize::Store& store, Diagnostics& diagnostics);

}  // namespace patchset::compile
