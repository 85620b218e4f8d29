// Runs one function on several of oneTBB's threads.
#pragma once

#include <weft/core/cpu_settings.hpp>
#include <weft/core/platform.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

namespace weft::detail::cpu {
class WEFT_SHARED thread_pool {
 public:
  /// Never destroyed, so that work can run in a static destructor.
  static thread_pool& instance() {
    static auto* const pool = new thread_pool;
    return *pool;
  }

  /// How many threads may share work now.
  [[nodiscard]] unsigned size() const {
    if (forked_) return 1;
    const unsigned wanted = settings().threads;
    return wanted != 0 ? wanted : static_cast<unsigned>(tbb::this_task_arena::max_concurrency());
  }

  /// Calls `work(state)` `count` times, concurrently as far as threads are free, and waits.
  void run(unsigned count, void (*work)(void*), void* state) {
    const auto share = [=] {
      tbb::task_group group;
      for (unsigned i = 1; i < count; ++i) group.run([=] { work(state); });
      work(state);
      group.wait();
    };
    // Isolation keeps a waiting caller from taking up the application's other tasks, which may want a lock it holds.
    if (count <= static_cast<unsigned>(tbb::this_task_arena::max_concurrency())) tbb::this_task_arena::isolate(share);
    else wide_arena(count).execute(share);
  }

 private:
  // A child has none of the parent's workers, and may have inherited one of oneTBB's locks in a locked state.
  thread_pool() {
    on_fork_in_child([] { instance().forked_ = true; });
  }

  /// For a WEFT_THREADS above what the caller's arena has. Without the control, oneTBB caps it and prints a warning.
  WEFT_COLD tbb::task_arena& wide_arena(unsigned count) {
    const std::lock_guard lock(mutex_);
    if (wide_ == nullptr || wide_->wanted < count) {
      const auto limit = tbb::global_control::max_allowed_parallelism;
      const auto allowed = [=] { return static_cast<unsigned>(tbb::global_control::active_value(limit)); };
      // oneTBB obeys the lowest control alive, so the earlier one must go, and one of the application's still holds.
      delete std::exchange(control_, new tbb::global_control(limit, std::max(count, allowed())));
      wide_ = new wide{count, tbb::task_arena(static_cast<int>(std::min(count, allowed()))), wide_};
    }
    return wide_->arena;
  }

  struct wide {
    unsigned wanted;
    tbb::task_arena arena;
    wide* narrower;  ///< may still be in use
  };

  std::atomic<bool> forked_ = false;
  std::mutex mutex_;
  tbb::global_control* control_ = nullptr;
  wide* wide_ = nullptr;
};
}  // namespace weft::detail::cpu
