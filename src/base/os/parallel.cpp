#include "patchset/base/os/parallel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "patchset/base/os/tuning.hpp"

namespace patchset::os {
namespace {

/// The cores that no call is using, beside the one that the program started on.
std::atomic<std::size_t>& idle_cores() {
  // Each thread's allocator reserves address space, which containers and CI jobs often cap.
  constexpr std::size_t kMostCores = 4;
  static std::atomic<std::size_t> idle = std::min(usable_cores(), kMostCores) - 1;
  return idle;
}

/// Holds as many idle cores as it can get, up to the number wanted.
class CoreLease {
 public:
  explicit CoreLease(std::size_t wanted) {
    std::size_t idle = idle_cores();
    while (!idle_cores().compare_exchange_weak(idle, idle - std::min(idle, wanted))) continue;
    count_ = std::min(idle, wanted);
  }
  ~CoreLease() { idle_cores() += count_; }
  CoreLease(const CoreLease&) = delete;
  CoreLease& operator=(const CoreLease&) = delete;

  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  std::size_t count_ = 0;
};

void run_with_helpers(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t helper_count) {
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
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() < helper_count) start_on_another_core(helpers.emplace_back(drain));
  } catch (const std::exception&) {
    // The threads that did start share the work.
    drain();
  }
  drain();
  for (std::thread& helper : helpers) helper.join();
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

}  // namespace

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t most_threads) {
  if (count == 0) return;
  if (count == 1) return work(0);
  if (most_threads != kAsCoresAllow) return run_with_helpers(count, work, std::min(count, most_threads) - 1);
  const CoreLease cores(count - 1);
  run_with_helpers(count, work, cores.count());
}

void in_batches(std::size_t count, std::size_t batch, const std::function<void(std::size_t)>& work) {
  in_parallel((count + batch - 1) / batch, [&](std::size_t number) {
    for (std::size_t i = number * batch; i < std::min(count, (number + 1) * batch); ++i) work(i);
  });
}

std::vector<std::size_t> positions_where(std::size_t count, const std::function<bool(std::size_t)>& test) {
  constexpr std::size_t kBatch = 1024;
  std::vector<char> holds(count);
  in_batches(count, kBatch, [&](std::size_t i) { holds[i] = test(i) ? 1 : 0; });
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < count; ++i) {
    if (holds[i] != 0) positions.push_back(i);
  }
  return positions;
}

void work_through(std::size_t count, std::string_view activity, const Progress& progress,
                  const std::function<void(std::size_t)>& work) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kInterval(100);
  std::mutex mutex;
  std::size_t done = 0;
  bool was_shown = false;
  Clock::time_point due = Clock::now() + kInterval;
  const auto work_and_tell = [&](std::size_t position) {
    work(position);
    const std::lock_guard lock(mutex);
    if (++done == count || Clock::now() < due) return;
    progress(fmt::format("{}: {} of {}", activity, done, count));
    was_shown = true;
    due = Clock::now() + kInterval;
  };
  in_parallel(count, work_and_tell, usable_cores());
  if (was_shown) progress("");
}

}  // namespace patchset::os
