// Makes a scratch copy of some checkouts as they were at a commit.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "patchset/base/os/parallel.hpp"
#include "patchset/project/fleet/changed_files.hpp"
#include "patchset/project/kustomize/mirror.hpp"

namespace patchset::fleet {

/// It copies the work trees and puts back what has changed. So what git ignores, decrypts or leaves out is the same on
/// both sides. Each checkout lies at its own absolute path below one directory, among links to all that is around it.
class EarlierCopy {
 public:
  /// A directory that git ignores is copied only if it holds or lies in one of the `needed` real paths. Throws Error.
  EarlierCopy(std::span<const ChangedFiles> checkouts, const std::set<std::string>& needed,
              const os::Progress& progress);

  [[nodiscard]] std::string inside(const std::filesystem::path& path) const { return mirror_.inside(path); }
  /// Gives the original of an absolute path in the copy, and any other path as it is.
  [[nodiscard]] std::string outside(std::string path) const { return mirror_.outside(std::move(path)); }
  /// Gives the message with the user's own paths in the place of the copy's.
  [[nodiscard]] Diagnostic in_users_terms(Diagnostic message) const;
  [[nodiscard]] std::string in_users_terms(std::string text) const;

 private:
  void copy_unchanged(const ChangedFiles& checkout, const std::set<std::string>& needed, const os::Progress& progress);
  void make_directory(const std::filesystem::path& path) const;
  void link_surroundings(const std::filesystem::path& top) const;

  kustomize::Mirror mirror_;
  std::set<std::string> tops_;
};

}  // namespace patchset::fleet
