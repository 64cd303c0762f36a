#include "patchset/yaml/parallel.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

namespace patchset::yaml {

namespace {

/// The cores that this thread may use; none if the system will not say.
cpu_set_t allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) CPU_ZERO(&cores);
  return cores;
}

/// A new thread often waits on its parent's core for longer than the whole job takes, so it is moved off it.
void move_to_another_core(std::jthread& thread, const cpu_set_t& cores) {
  cpu_set_t others = cores;
  if (const int own = sched_getcpu(); own >= 0) CPU_CLR(own, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
}

}  // namespace

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) return work(0);
  // Each thread's allocator reserves address space, which containers and CI jobs often cap.
  constexpr std::size_t kMostThreads = 4;
  std::vector<std::exception_ptr> faults(count);
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        work(i);
      } catch (...) {
        faults[i] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    const cpu_set_t cores = allowed_cores();
    const std::size_t threads = std::min({count, kMostThreads, static_cast<std::size_t>(CPU_COUNT(&cores))});
    try {
      while (helpers.size() + 1 < threads) move_to_another_core(helpers.emplace_back(drain), cores);
    } catch (const std::system_error&) {
      drain();
    }
    drain();
  }
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

}  // namespace patchset::yaml
