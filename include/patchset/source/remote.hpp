// Files from git repositories and downloads, through the cache.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/diag/diagnostic.hpp"
#include "patchset/source/file.hpp"

namespace patchset::source {

struct RemoteSettings {
  bool offline = false;
  bool frozen = false;
  double timeout_seconds = 60;
  /// Told what is being waited for once a fetch turns out slow, and "" when the wait is over. Calls never overlap.
  std::function<void(std::string_view)> progress{};
};

struct Revision {
  std::string name{};  ///< The repository's name in the PatchSet; empty for URL shorthand.
  std::string url{};   ///< May hold credentials.
  std::string ref{};   ///< Branch, tag or full commit id; empty for HEAD.
  std::string pin{};   ///< A full commit id that wins over `ref`; empty when unpinned.
  Location where{};    ///< Where the PatchSet declares it.
  std::string base{};  ///< The directory that a `url` which is a relative path starts from.
};

/// Fetches each repository and ref at most once. Costs nothing until it is used. Use it from one thread.
class Remotes {
 public:
  /// Notes, such as which commit `--offline` fell back on, go to `diagnostics`.
  Remotes(RemoteSettings settings, Diagnostics& diagnostics);
  ~Remotes();

  /// Fetches different repositories in parallel. A failure is kept, and thrown by `commit` and `read`.
  void prefetch(std::span<const Revision> revisions);

  /// The full id of the commit that the revision stands for. Throws Error at `revision.where`.
  [[nodiscard]] std::string commit(const Revision& revision);

  /// The files that `path` names in that commit, in name order, with origins like `platform@9fceb02d1a3b/dir/a.yaml`
  /// (the URL without credentials when there is no name). Throws Error at `where` for a fault in `path`.
  [[nodiscard]] std::vector<File> read(const Revision& revision, std::string_view path, const Location& where);

  [[nodiscard]] File download(const std::string& url, const Location& where);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace patchset::source
