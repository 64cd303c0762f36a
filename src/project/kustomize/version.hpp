// Refuses a kustomize that is too old.
#pragma once

#include <future>
#include <string>

namespace patchset::kustomize {

/// Asks `kustomize` or `kubectl` for its version, once in a process and on another thread, so that a build need not
/// wait. The result throws Error for one that is too old. A program that names no version passes.
[[nodiscard]] std::shared_future<void> check_version_of(const std::string& program);

}  // namespace patchset::kustomize
