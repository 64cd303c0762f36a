// Works out the files that put translations in the place of their sources.
#pragma once

#include <set>
#include <span>
#include <string>

#include "patchset/project/rewrite/changes.hpp"
#include "patchset/project/rewrite/file_references.hpp"
#include "source.hpp"

namespace patchset::compile {

/// Gives the new bytes of each generated file and kustomization that is not as the translations need it. No source may
/// be left. Throws Error if a file that is the user's is in the way, or a kustomization cannot be edited.
[[nodiscard]] rewrite::Changes changes_for(std::span<const Source* const> sources);

/// Gives the files of these sources, which nothing is to run any longer, unless something else reads them.
[[nodiscard]] std::set<std::string> files_to_remove(std::span<const Source* const> sources,
                                                    const rewrite::FileReferences& references);

}  // namespace patchset::compile
