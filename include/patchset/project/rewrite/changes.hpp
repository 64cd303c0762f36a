// Holds the changes to a checkout's files until they are proved, and then orders them for writing.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "patchset/project/job/file_edit.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::rewrite {

/// These are the new bytes of files, by their real paths. A file that goes has none.
using Changes = std::map<std::string, std::optional<std::string>>;

/// Gives edits that point into the store, and fail if a file is no longer what the store has read. A file is made
/// before another names it, and goes only when none does, so a kill between two edits breaks no build. Throws Error.
[[nodiscard]] std::vector<job::FileEdit> edits_of(const Changes& changes, kustomize::Store& store);

}  // namespace patchset::rewrite
