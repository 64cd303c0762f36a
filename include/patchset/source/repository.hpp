// One repository at one pin or ref: finds its commit in the cache or fetches it, and reads from it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/source/cache.hpp"
#include "patchset/source/commit_tree.hpp"
#include "patchset/source/endpoint.hpp"
#include "patchset/source/remote.hpp"

namespace patchset::source {

class Git;

/// Errors give the cause, and no place or name. Different objects may be used from different threads.
class Repository {
 public:
  /// Throws Error for an unsafe URL, ref or pin.
  Repository(const Revision& revision, const RemoteSettings& settings, Cache& cache);

  /// Equal for revisions that one fetch serves.
  [[nodiscard]] std::string key() const;
  [[nodiscard]] bool is_pinned() const { return !pin_.empty(); }
  [[nodiscard]] const std::string& ref() const { return ref_; }

  /// Starts no process. False when it takes `fetch`; throws Error if the settings forbid that.
  [[nodiscard]] bool load();
  void fetch();

  /// After `load` or `fetch`.
  [[nodiscard]] const std::string& commit() const { return tree_->commit(); }
  /// Files have no origin yet. Nothing when the cache turned out to be damaged; `fetch` mends that.
  [[nodiscard]] std::optional<std::vector<File>> read(const std::string& path);

 private:
  [[nodiscard]] std::string commit_entry(std::string_view id) const;
  [[nodiscard]] std::string ref_entry() const;
  bool open(const std::string& id);
  bool open_at(const std::string& path, const std::string& id);
  void keep(Git& git, const std::string& id, const std::string& commit, const Scratch& scratch);

  const RemoteSettings& settings_;
  Cache& cache_;
  Endpoint endpoint_;
  std::string ref_;
  std::string pin_;
  std::string id_;  ///< The pin, or what the ref was found to be. It does not change again in this run.
  std::optional<CommitTree> tree_;
  std::vector<std::string> opened_;  ///< Cache files that have had their chance.
};

}  // namespace patchset::source
