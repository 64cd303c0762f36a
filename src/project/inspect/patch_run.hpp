// Runs a kustomization's own patches in the engine, as the entries of a PatchSet.
#pragma once

#include "patchset/project/inspect/inspect.hpp"
#include "probes.hpp"

namespace patchset::inspect {

/// The faults of the patches are in the run's result. Throws Error if the streams cannot be read.
[[nodiscard]] PatchRun run_patches(Capture capture, const kustomize::Tree& tree, kustomize::Store& store,
                                   source::Sources& sources);

}  // namespace patchset::inspect
