// Tunes the allocator, the kernel's pager and its scheduler. None of it changes a result.
#pragma once

#include <cstddef>
#include <thread>

namespace patchset::os {

/// `main` calls this first. Growing the heap page by page is a large part of a run of a thousand resources.
void tune_heap();

/// Spares memory that is about to be filled most of its page faults. Only whole huge pages within it are affected.
void prefer_huge_pages(void* memory, std::size_t size);

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;

/// Gives how many cores this process may use; at least one.
[[nodiscard]] std::size_t usable_cores();

/// A new thread often waits on its parent's core for longer than its whole job takes, so this moves it off it.
void start_on_another_core(std::thread& thread);

}  // namespace patchset::os
