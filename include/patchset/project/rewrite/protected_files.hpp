// Tells which files of a checkout must stay as they are, because they are private or a program maintains them.
#pragma once

#include <sys/types.h>

#include "patchset/project/rewrite/checkouts.hpp"

namespace patchset::rewrite {

/// Gives the offset of each comment that tells a bot to edit the value beside it.
[[nodiscard]] std::vector<std::size_t> find_bot_markers(std::string_view text);

/// Tells which files must stay as they are. Paths are real ones. The methods throw Error if git cannot answer.
class ProtectedFiles {
 public:
  /// This reads the umask, so no other thread may be making files.
  ProtectedFiles(const Checkouts& checkouts, kustomize::Store& store);

  /// Asks git about many files at once, which saves `reason_to_keep` from starting it for each.
  void look_up(const std::set<std::string>& paths);

  /// Says why a file may be neither rewritten nor lifted, or a new one not be made, as in `is ignored by git`. It is
  /// empty if there is no reason.
  [[nodiscard]] std::string reason_to_keep(const std::string& path);
  /// Gives only the reasons for which its text must not be copied into a file that is committed.
  [[nodiscard]] std::string reason_not_to_copy(const std::string& path);

 private:
  [[nodiscard]] bool is_private(const std::string& path) const;

  const Checkouts& checkouts_;
  kustomize::Store& store_;
  mode_t umask_;
  std::map<std::string, std::string> said_by_git_;
};

}  // namespace patchset::rewrite
