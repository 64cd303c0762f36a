// Finds the files that `-f` names.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace patchset::cli {

struct FoundFile {
  std::string name;       ///< As the user would write it.
  std::string real_path;  ///< Absolute, with symlinks resolved.
};

/// The files, and the YAML and JSON files anywhere below the directories, each once and in name order.
/// Throws Error for a path that is missing, or has none unless it `may_be_empty`.
[[nodiscard]] std::vector<FoundFile> find_manifests(std::span<const std::string> paths, bool may_be_empty);

/// The directory of a config file; the working directory when the config is a pipe.
[[nodiscard]] std::string directory_of_config(const std::string& path);

/// The absolute path with symlinks resolved. Throws Error.
[[nodiscard]] std::string real_path(const std::string& path);

/// A real path relative to the working directory if it is below that, else without its first slash.
[[nodiscard]] std::string path_for_patch(const std::string& real);

}  // namespace patchset::cli
