// Gives `--exclude` one meaning for all commands that search checkouts.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"

namespace patchset::fleet {

/// The globs start at the working directory, or at any of the directories that are searched. It is not thread-safe.
class Exclusions {
 public:
  Exclusions(std::span<const std::string> globs, std::span<const std::string> directories);

  /// Whether a glob matches the path or a directory that it lies in. The path may be a real one or as the user would
  /// write it. A directory is also matched by the path of its kustomization's file.
  [[nodiscard]] bool cover(const std::string& path);

  /// Notes each glob that has covered nothing. `what` is what was looked for, such as "kustomization".
  void note_unused(std::string_view what, Diagnostics& diagnostics) const;

 private:
  std::vector<std::string> globs_;
  /// Each searched directory is here by its absolute path as it was given, and by its real path.
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> starts_;
  std::set<std::string> used_;
};

}  // namespace patchset::fleet
