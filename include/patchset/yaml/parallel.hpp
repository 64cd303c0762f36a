// Spreads independent pieces of work over the cores.
#pragma once

#include <cstddef>
#include <functional>

namespace patchset::yaml {

/// Calls `work(0)` to `work(count - 1)` and waits for them all. If some throw, the lowest one's exception is
/// rethrown, so the outcome does not depend on timing. Works on, alone, where no thread can be started.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace patchset::yaml
