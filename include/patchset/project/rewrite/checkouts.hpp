// Knows the git checkouts around the directories that are migrated, and which of their files must stay as they are.
#pragma once

#include <sys/types.h>

#include "patchset/project/kustomize/graph.hpp"

namespace patchset::rewrite {

/// Finds every kustomization in the checkouts around the given directories. All paths are real ones.
class Checkouts {
 public:
  /// Throws Error for a path that is no directory, and if there is no kustomization below any.
  Checkouts(std::span<const std::string> directories, kustomize::Store& store);

  [[nodiscard]] const std::vector<std::string>& given() const { return given_; }
  /// Gives the top of the git checkout around each given directory. Outside a checkout, that is the innermost directory
  /// that holds it and its bases.
  [[nodiscard]] const std::set<std::string>& tops() const { return tops_; }
  [[nodiscard]] const kustomize::Graph& graph() const { return graph_; }
  /// Gives the kustomizations that can be read and lie below the given directories, in name order.
  [[nodiscard]] kustomize::Graph::Directories kustomizations() const;
  /// Tells whether the path lies below a given directory.
  [[nodiscard]] bool covers(const std::string& path) const;

 private:
  std::vector<std::string> given_;
  std::set<std::string> tops_;
  kustomize::Graph graph_;
};

[[nodiscard]] bool is_kustomization_name(const std::filesystem::path& path);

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
