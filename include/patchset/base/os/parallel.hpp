// Spreads independent pieces of work over threads, and does shared work once.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"

namespace patchset::os {

inline constexpr std::size_t kAsCoresAllow = 0;

/// Calls `work(0)` to `work(count - 1)` and waits for them all. If some throw, the lowest one's exception is
/// rethrown, so the outcome does not depend on timing; later pieces may then not run at all.
///
/// The caller's thread takes part, and works alone where no other can be started. Calls may overlap and nest: they
/// share the cores. Work that waits rather than computes names its own `most_threads`, whatever the cores.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work,
                 std::size_t most_threads = kAsCoresAllow);

/// Does the same for many small pieces of work, of which a thread takes `batch` at a time.
void in_batches(std::size_t count, std::size_t batch, const std::function<void(std::size_t)>& work);

/// Gives the numbers below `count` for which a quick test holds, in order.
[[nodiscard]] std::vector<std::size_t> positions_where(std::size_t count, const std::function<bool(std::size_t)>& test);

/// This is told what is being done, and "" when that is over. Calls never overlap.
using Progress = std::function<void(std::string_view)>;

/// Works as `in_parallel` does, and tells `progress`. Work that is over in a moment is not reported at all.
void work_through(std::size_t count, std::string_view activity, const Progress& progress,
                  const std::function<void(std::size_t)>& work);

/// Does each piece of work once, however many threads ask for it.
template <typename Value>
class OncePerKey {
 public:
  /// Gives what the first `work` for this key returned, or throws what it threw. It waits for no other key.
  template <typename Work>
  const Value& get(const std::string& key, const Work& work) {
    Slot& slot = slot_for(key);
    const std::lock_guard lock(slot.mutex);
    if (slot.failure) throw Error(*slot.failure);
    try {
      return slot.value ? *slot.value : slot.value.emplace(work());
    } catch (const Error& error) {
      slot.failure = error.diagnostic();
      throw;
    }
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Value> value;
    std::optional<Diagnostic> failure;
  };

  Slot& slot_for(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return slots_[key];
  }

  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace patchset::os
