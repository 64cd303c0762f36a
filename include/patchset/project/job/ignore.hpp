// Says which files of a directory are not meant as manifests.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace patchset::job {

/// Whether the glob of an `--exclude` matches the path, or a directory that it lies in. `*`, `?` and `[a-z]` stay
/// within one name, and `**` stands for any number of directories.
[[nodiscard]] bool is_excluded(std::string_view glob, const std::filesystem::path& path);

/// Gives the ignore files that are read for what lies at or in `path`, whether or not they exist.
[[nodiscard]] std::vector<std::filesystem::path> ignore_files_for(const std::filesystem::path& path);

/// Whether the `.gitignore` files at or below `top`, or its `.git/info/exclude`, ignore an absolute path below it. This
/// runs no git, so it also answers outside a checkout, and for a directory that does not exist.
[[nodiscard]] bool is_in_gitignore(const std::filesystem::path& top, const std::filesystem::path& path);

/// Says why nobody would expect a file to parse, such as "hidden", or gives an empty text. `below` is its path within
/// the directory that was searched.
[[nodiscard]] std::string_view reason_to_skip(const std::filesystem::path& file, const std::filesystem::path& below);

}  // namespace patchset::job
