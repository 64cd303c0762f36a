// Names the files that `patchset compile` writes beside a source, and tells them from the user's own.
#pragma once

#include <string>

#include "patchset/project/kustomize/store.hpp"

namespace patchset::kustomize {

/// These give the paths of `NAME.compiled.yaml` and `NAME.created.yaml` for the source `NAME.yaml`. They keep the
/// directory as it is written, so they also serve for a kustomization's entries.
[[nodiscard]] std::string compiled_path(const std::string& source);
[[nodiscard]] std::string created_path(const std::string& source);

/// Gives the comment that both files start with.
[[nodiscard]] std::string generated_head(const std::string& source);
[[nodiscard]] bool has_generated_head(const SourceText& text);

/// These take a real path, and give that of the source, which lies in the same directory and may be missing. They give
/// an empty string for any other file, and read only a file that has such a name. A compiled file whose head was
/// taken off is still known while `NAME.yaml` lies beside it and holds a PatchSet. They throw nothing.
[[nodiscard]] std::string source_of_compiled(const std::string& path, const os::FileSystem& files = os::disk());
[[nodiscard]] std::string source_of_created(const std::string& path, const os::FileSystem& files = os::disk());

}  // namespace patchset::kustomize
