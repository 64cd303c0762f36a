// Makes the first files of a PatchSet or a library.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "patchset/core/source/sources.hpp"

namespace patchset::commands::init {

inline constexpr const char* kPatchSetFile = "patchset.yaml";
inline constexpr const char* kSchemaFile = "patchset.schema.json";

/// This is the library that a new PatchSet takes its fragments from.
struct PinnedLibrary {
  source::Revision revision{};  ///< A `url` that is a relative path starts at the PatchSet's directory.
  std::string fragment{};       ///< The example uses this one, which needs no argument. It may be empty.
  bool has_schemas = false;
};

/// Fetches the library at `ref`, or else at its newest version, or else at HEAD. A `url` that is a relative path starts
/// at the working directory. Throws Error if it is no library, or one that does not load.
[[nodiscard]] PinnedLibrary pin_library(const std::string& url, const std::string& ref,
                                        const std::filesystem::path& directory, source::Sources& sources,
                                        Diagnostics& notes);

/// `schema` is the way from the PatchSet's directory to the file of the JSON Schema.
[[nodiscard]] std::string patch_set_text(const std::string& name, const std::string& schema,
                                         const std::optional<PinnedLibrary>& library);

/// Gives each file's path in the library, and its text.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> library_texts(const std::string& name);

}  // namespace patchset::commands::init
