// The kustomization graph knows all that one build reads, which kustomizations build on which, and who lists a config.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "patchset/core/krm/function_spec.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::kustomize {

/// The config of a generator, transformer or validator.
struct Plugin {
  yaml::Node config{};
  const Directory* lister = nullptr;     ///< This lists it, and so is where its paths start.
  const yaml::Stream* stream = nullptr;  ///< This holds it, and is a file's or one of `inline_plugins`.
  const File* file = nullptr;            ///< This holds that stream.
  std::string compiled{};  ///< The lister names this compiled file in the place of `file`. It is usually empty.

  [[nodiscard]] bool is_ours() const { return krm::is_own_config(config); }
  [[nodiscard]] bool is_built_in() const { return krm::is_built_in_plugin(config); }
  /// Whether it is another program, of which we cannot tell what it reads.
  [[nodiscard]] bool is_foreign() const { return !is_ours() && !is_built_in(); }
};

/// A tree is all that one build reads from this machine. It points into its Store.
struct Tree {
  std::vector<const Directory*> directories{};  ///< Each is here once, with the top first.
  std::vector<Plugin> plugins{};
  /// These are listed as plugins, or are bases of such, so their resources are configs.
  std::vector<const Directory*> config_directories{};
  std::vector<std::string> remote_configs{};  ///< The URLs that kustomize would take plugins' configs from.

  [[nodiscard]] const Directory& top() const { return *directories.front(); }
  /// Gives the files under `resources:` in all of it, each once.
  [[nodiscard]] std::vector<std::string> resource_files() const;
  /// Whether a build runs helm, for a kustomization's field or for the built-in generator.
  [[nodiscard]] bool has_charts() const;
  /// Gives the first URL that a build would fetch, a chart's repository too; empty if there is none.
  [[nodiscard]] std::string first_remote() const;
};

/// Follows a directory's kustomization through its bases, Components and plugins. Throws Error for one that cannot be
/// read, and for a cycle. What is merely missing is left for kustomize to report.
[[nodiscard]] Tree read_tree(const std::string& directory, Store& store);

/// Gives the plugins that one kustomization runs. Throws Error.
[[nodiscard]] std::vector<Plugin> plugins_of(const Directory& lister, Store& store);

/// Gives what all kustomizations of a build and their built-in plugins name, but no file that only a PatchSet names.
[[nodiscard]] std::vector<BuildInput> inputs_of(const Tree& tree);

/// The graph holds some kustomizations and all that they build on. It tolerates cycles and kustomizations that cannot
/// be read, which a build reports. Its paths are real ones, it points into its Store, and it is thread-safe.
class Graph {
 public:
  using Directories = std::vector<const Directory*>;

  Graph() = default;
  Graph(std::span<const std::string> directories, Store& store);

  /// Gives the kustomizations that could be read, by path.
  [[nodiscard]] const std::map<std::string, const Directory*>& readable() const { return readable_; }
  /// Gives the kustomizations that could not be read, each with the reason.
  [[nodiscard]] const std::map<std::string, Diagnostic>& unreadable() const { return unreadable_; }

  /// Gives a kustomization itself and all that it builds on at any depth, whether they can be read or not.
  [[nodiscard]] std::set<std::string> reach_of(const std::string& path) const;
  /// Gives a kustomization itself and all that build on it at any depth, in name order.
  [[nodiscard]] Directories users_of(const std::string& path) const;
  /// Whether no other kustomization builds on this one.
  [[nodiscard]] bool is_top(const std::string& path) const { return !parents_.contains(path); }
  /// Gives the kustomizations whose resources a plugin of `lister` is given: itself and, for a Component, those that
  /// take it in.
  [[nodiscard]] Directories hosts_of(const Directory& lister) const;
  /// Gives, for each file that may hold a plugin's config, the kustomizations that would run it, in name order. A
  /// kustomization's own file is among them, since a config may be written inline.
  [[nodiscard]] const std::map<std::string, Directories>& listers() const { return listers_; }

 private:
  void link(const Directory& directory, Store& store);
  [[nodiscard]] const Directories& parents_of(const std::string& path) const;

  std::map<std::string, const Directory*> readable_;
  std::map<std::string, Diagnostic> unreadable_;
  std::map<std::string, Directories> parents_;
  std::map<std::string, Directories> listers_;
};

/// Gives these kustomizations and their bases and Components at any depth, each once. It passes over those that cannot
/// be read, and over each base that `stops_at` accepts.
[[nodiscard]] Graph::Directories with_bases(const std::vector<std::string>& paths, Store& store,
                                            const std::function<bool(const std::string&)>& stops_at = {});

}  // namespace patchset::kustomize
