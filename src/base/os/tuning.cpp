#include "patchset/base/os/tuning.hpp"

#ifdef __linux__
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace patchset::os {

#ifdef __linux__

namespace {

/// The cores that this thread may use; none if the system will not say.
cpu_set_t allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) CPU_ZERO(&cores);
  return cores;
}

}  // namespace

void tune_heap() {
#ifdef __GLIBC__
  // The heap grows in large steps. The first gets huge pages, which a small run never gets far enough in to pay for.
  // It costs only address space until it is used, so it is far larger unless that space is limited. What is freed
  // within it stays with the process, which speaks against a larger one still.
  constexpr int kStep = 8 << 20;
  constexpr std::size_t kMoreThanIsFree = std::size_t{256} << 10U;
  const auto is_limited = [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
  };
  const int first_step = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA) ? kStep : 12 * kStep;
  if (mallopt(M_TOP_PAD, first_step) == 0) return;
  // A large block that is mapped on its own must be faulted in anew each time.
  mallopt(M_MMAP_THRESHOLD, 4 * kStep);
  mallopt(M_TRIM_THRESHOLD, first_step + kStep);
  char* const old_end = static_cast<char*>(sbrk(0));
  void* volatile const trigger = std::malloc(kMoreThanIsFree);
  std::free(trigger);
  prefer_huge_pages(old_end, static_cast<char*>(sbrk(0)) - old_end);
  mallopt(M_TOP_PAD, kStep);
#endif
}

void prefer_huge_pages(void* memory, std::size_t size) {
  if (std::align(kHugePageBytes, kHugePageBytes, memory, size) == nullptr) return;
  madvise(memory, size / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
}

std::size_t usable_cores() {
  const cpu_set_t cores = allowed_cores();
  return std::max(1, CPU_COUNT(&cores));
}

void start_on_another_core(std::thread& thread) {
  const cpu_set_t cores = allowed_cores();
  cpu_set_t others = cores;
  if (const int own = sched_getcpu(); own >= 0) CPU_CLR(own, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
}

#else

void tune_heap() {}

void prefer_huge_pages(void* /*memory*/, std::size_t /*size*/) {}

std::size_t usable_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

void start_on_another_core(std::thread& /*thread*/) {}

#endif

}  // namespace patchset::os
