// Says which kustomizations of some checkouts are deployed.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "patchset/project/fleet/deployers.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::fleet {

struct CheckoutContents {
  std::set<std::string> kustomizations{};
  std::vector<Deployer> deployers{};
};

/// Searches the checkouts at `tops`, and those inside them. What git ignores and does not track is passed over, unless
/// it was given. All paths are real ones. Throws Error for a directory below those given that cannot be listed.
[[nodiscard]] CheckoutContents search_checkouts(const std::set<std::string>& tops, std::span<const std::string> given);

/// Searches the whole checkouts around some directories, and builds nothing. Its paths are real ones.
class Deployments {
 public:
  /// Throws Error for a path that is no directory, and as `search_checkouts` does.
  Deployments(std::span<const std::string> directories, kustomize::Store& store);

  /// Gives the top of the git checkout around each directory. Outside git, the working directory stands for it if it
  /// holds the directory, and otherwise the directory itself.
  [[nodiscard]] const std::set<std::string>& tops() const { return tops_; }
  /// This holds every kustomization of the checkouts.
  [[nodiscard]] const kustomize::Graph& graph() const { return graph_; }
  [[nodiscard]] const std::vector<Deployer>& deployers() const { return deployers_; }

  /// Gives each kustomization of the checkouts that a deployer names, or that no other builds on and that is no
  /// Component. It may be one that cannot be read, or one of a cycle.
  [[nodiscard]] const std::set<std::string>& all_deployed() const { return all_deployed_; }
  /// Gives those that lie in the given directories. For a base or Component there that none of them builds on, it adds
  /// those elsewhere that do.
  [[nodiscard]] const std::set<std::string>& deployed() const { return deployed_; }

  /// Whether the path lies in a given directory.
  [[nodiscard]] bool covers(const std::string& path) const;
  /// Gives the path as the user would write it, which starts with the given directory that it lies in.
  [[nodiscard]] std::string as_given(const std::string& path) const;

  /// This gives null if there is no such deployer.
  [[nodiscard]] const Deployer* deployer_of(const std::string& directory, Deployer::Tool tool) const;

 private:
  void choose_deployed(const std::set<std::string>& kustomizations);

  std::vector<std::string> given_;
  std::vector<std::string> real_given_;
  std::set<std::string> tops_;
  kustomize::Graph graph_;
  std::vector<Deployer> deployers_;
  std::set<std::string> all_deployed_;
  std::set<std::string> deployed_;
};

/// Gives the files and directories of a checkout that git ignores and does not track, or none if git cannot tell.
[[nodiscard]] std::set<std::string> ignored_in(const std::string& top);

/// Gives the top of the checkout around a real path, as `Deployments::tops` does.
[[nodiscard]] std::string top_around(const std::string& path);
/// Gives the tops around some directories. Throws Error for a path that is no directory.
[[nodiscard]] std::set<std::string> tops_around(std::span<const std::string> directories);

/// Gives a real path as the user would write it who has named `given`, whose real paths are `real_given`.
[[nodiscard]] std::string as_given(const std::string& path, std::span<const std::string> given,
                                   std::span<const std::string> real_given);

}  // namespace patchset::fleet
