// Knows the git checkouts around the directories that a command is to rewrite.
#pragma once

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

}  // namespace patchset::rewrite
