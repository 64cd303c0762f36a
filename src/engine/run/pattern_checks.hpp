// Refuses bounds and targets that could not do on this input what they are written to do.
#pragma once

#include <span>

#include "patchset/engine/apply/result.hpp"

namespace patchset::engine {

/// Reports each pattern of `allow` or `deny` that misses a resource through a slip, and each pattern or target that
/// would be judged by a namespace that is not known.
void check_patterns(const Plan& plan, std::span<const krm::Resource> resources, const RunSettings& settings,
                    Diagnostics& diagnostics);

/// Does the same for the resources that a run has created, and also for the patterns of `allowCreate`.
void check_patterns_on_created(const Plan& plan, std::span<const krm::Resource> created, const RunSettings& settings,
                               Diagnostics& diagnostics);

}  // namespace patchset::engine
