// Takes many resources through several patches at once, on all cores. Each resource is then fetched from memory once,
// and only its last version is kept.
#pragma once

#include <span>

#include "patchset/engine/apply/matcher.hpp"
#include "patchset/engine/apply/workspace.hpp"

namespace patchset::engine {

/// Tells whether what the patch does to one resource is independent of the others, and of the patches beside it.
[[nodiscard]] bool can_sweep(const Patch& patch);

struct Swept {
  Scope rest{};              ///< The patches are still to be applied to these resources, one patch after the other.
  bool has_reached = false;  ///< A patch has found a resource that is not among the rest.
};

/// Applies the patches to the resources of the scope about which there is nothing to report. It leaves the others
/// untouched, so that their messages come in the usual order.
[[nodiscard]] Swept sweep(Workspace& workspace, Matcher& matcher, std::span<const Patch> patches, const Scope& scope);

}  // namespace patchset::engine
