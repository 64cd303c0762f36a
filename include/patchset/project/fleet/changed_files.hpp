// Says how the files of a checkout differ from a commit, and puts them back as they were in a copy.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "patchset/project/job/git.hpp"

namespace patchset::fleet {

/// Compares a work tree with a commit, and changes neither it nor its index. Edits count whether they are committed or
/// not, and so do files that git does not track, unless it ignores them. A renamed file has changed under both names.
class ChangedFiles {
 public:
  /// `top` is the real path of the top of a checkout. Throws Error if it is none, or does not have that commit.
  ChangedFiles(const std::string& top, const std::string& ref);

  [[nodiscard]] const std::string& top() const { return top_; }
  [[nodiscard]] const std::string& commit() const { return commit_; }
  /// The paths are absolute, and need not exist. A directory among them is a checkout that has come or gone.
  [[nodiscard]] const std::set<std::string>& paths() const { return paths_; }

  /// Writes the files that the commit has at those paths below `copy`, which stands for the top. Throws Error.
  void write_old_files(const std::filesystem::path& copy) const;

 private:
  void compare_submodules();

  std::string top_;
  job::CheckoutGit git_;
  std::string commit_;
  std::set<std::string> paths_;
  std::vector<std::string> old_files_;  ///< These start at the top.
  std::vector<ChangedFiles> submodules_;
};

}  // namespace patchset::fleet
