// Makes a scratch copy of some of this machine's files, in which a build may differ from the user's tree.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "patchset/base/os/temporary.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::kustomize {

/// Each file lies at its own absolute path below one temporary directory, with the symlinks that lead to it, so
/// relative paths mean what they did. Its methods take absolute paths and throw Error. It is not thread-safe.
class Mirror {
 public:
  /// Copies all that kustomize itself reads for a build, which leaves out the files that only a PatchSet names.
  void copy(const Tree& tree, bool with_charts);
  /// Copies a file, or a directory with all that is in it but `.git`. What is missing is passed over.
  void copy(const std::filesystem::path& path);
  /// Gives a file these bytes, in the mirror only.
  void put(const std::filesystem::path& path, std::string_view bytes);
  /// Lets other programs' plugins find what they name: links to all else in the directories that lead to the copies.
  /// Nothing can be put after this.
  void link_the_rest();
  /// Links to what the mirror lacks of one directory, which it must have.
  void link_contents_of(const std::filesystem::path& directory) const;

  [[nodiscard]] std::string inside(const std::filesystem::path& path) const;
  /// Gives the text with each of the mirror's paths turned back into the original.
  [[nodiscard]] std::string outside(std::string text) const;

 private:
  /// Makes the directories and symlinks on the way, and gives the real path.
  std::filesystem::path reach(const std::filesystem::path& path, int links_left = 40);

  os::TemporaryDirectory top_;
  std::set<std::string> directories_;
  std::set<std::string> copied_;
};

/// Gives null if kustomize can build the tree where it is: no PatchSet is declared as a function, and no chart is to be
/// unpacked into it. In the copy, every PatchSet is a legacy plugin. With `change` there is always a copy, which that
/// is given last.
[[nodiscard]] std::unique_ptr<Mirror> scratch_tree(const Tree& tree, const std::function<void(Mirror&)>& change = {});

/// Gives the new text, by real path, of each file in which a PatchSet is declared as a function: there it is a legacy
/// plugin.
[[nodiscard]] std::map<std::string, std::string> files_with_legacy_plugins(const Tree& tree);

}  // namespace patchset::kustomize
