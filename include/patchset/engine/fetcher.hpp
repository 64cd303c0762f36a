// Gets the files that an entry's `path` names, from disk, git or the web.
#pragma once

#include <string>
#include <vector>

#include "patchset/engine/run.hpp"

namespace patchset::engine {

struct Fetched {
  std::vector<source::File> files{};
  std::string repository{};  ///< With `commit`, empty unless they come from git.
  std::string commit{};
};

class Fetcher {
 public:
  Fetcher(const config::PatchSet& patch_set, const Settings& settings, Diagnostics& diagnostics);

  /// Starts on every repository that an entry needs, in parallel.
  void prefetch();

  /// Whether the source is a path on this machine. Throws Error for a malformed URL.
  [[nodiscard]] static bool is_local(const config::Source& source);

  /// `source` must be a path. A local one is first tried in `subdirectory` of the root. Throws Error.
  [[nodiscard]] Fetched fetch(const config::Source& source, const std::string& subdirectory = {});

  [[nodiscard]] source::Revision revision(const config::Repository& repository) const;
  [[nodiscard]] source::Remotes& remotes() { return remotes_; }

 private:
  /// Has no `url` unless the source is in git. Its `path` is then the path inside the repository.
  struct GitPath {
    source::Revision revision;
    std::string path;
  };
  [[nodiscard]] GitPath git_path(const config::Source& source) const;

  const config::PatchSet& patch_set_;
  source::Root root_;
  source::Remotes remotes_;
};

/// The entries of `schemas`, `fragments` and `patches`, in that order.
[[nodiscard]] std::vector<const config::Entry*> all_entries(const config::PatchSet& patch_set);

}  // namespace patchset::engine
