// Tells whether the compiled files of one build are what its PatchSets give today.
#pragma once

#include "patchset/project/kustomize/build.hpp"

namespace patchset::compile {

/// Adds a warning for each compiled or created file of the tree that is out of date. It adds none if the build failed,
/// and none for a PatchSet that ran under an override.
void warn_of_out_of_date(const kustomize::Tree& tree, const kustomize::Build& build, kustomize::Store& store,
                         Diagnostics& diagnostics);

}  // namespace patchset::compile
