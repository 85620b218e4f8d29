// One piece of queued work, as the scheduler sees it.
#pragma once

#include <weft/core/array.hpp>
#include <weft/core/callback.hpp>
#include <weft/runtime/driver.hpp>

#include <atomic>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {
class accelerator;
struct launch;

/// The tasks that have not finished, and the failures that nobody has been told of. With none, nothing needs the lock.
WEFT_SHARED inline constinit std::atomic<std::size_t> unsettled_work = 0;

/// What one task threw. Those that depend on it share this.
class failure {
 public:
  failure(std::exception_ptr cause, std::uint64_t task) : origin(task), cause_(std::move(cause)) { ++unsettled_work; }
  failure(const failure&) = delete;
  failure& operator=(const failure&) = delete;
  ~failure() { settle(); }

  const std::uint64_t origin;
  std::atomic<bool> is_abandoned = false;  ///< by its queue, so the host ranges that it spoiled may be gone

  [[nodiscard]] bool is_reported() const { return is_reported_; }
  [[noreturn]] void report() {
    settle();
    std::rethrow_exception(cause_);
  }

  void settle() {
    if (!is_reported_.exchange(true)) --unsettled_work;
  }

 private:
  std::exception_ptr cause_;
  std::atomic<bool> is_reported_ = false;
};

/// What a task does with an array.
struct use {
  const array_ref* array;
  bool writes;
  bool replaces;  ///< nothing that the array, or the rest of its buffer, held before can matter
};

/// Where a task takes its turn.
struct venue {
  enum kind : std::uint8_t { host, cpu, compute, transfer } what = host;
  accelerator* device = nullptr;

  friend bool operator==(const venue&, const venue&) = default;
};

class WEFT_SHARED task {
 public:
  /// Once it has `finished`, others may use its arrays. It is `done` when its callbacks have run too.
  enum class stage : std::uint8_t { waiting, running, finished, done };
  using pointer = std::shared_ptr<task>;

  task() = default;
  task(const task&) = delete;
  task& operator=(const task&) = delete;
  virtual ~task() = default;

  virtual void run() {}
  /// Lets go of its arguments, whether it has run or not.
  virtual void release() {}
  /// For a trace, which leaves out a task that has none.
  [[nodiscard]] virtual std::string name() const { return {}; }

  venue where;
  const launch* link = nullptr;  ///< all that `run` does, if a chain can do that instead
  bool may_hold_up_others = true;
  pointer opener;  ///< for the end of a graph's run, the start of it

  // Its thread sets these before it has finished.
  bool is_in_run = false;
  std::uint64_t started = 0, ended = 0;
  std::unique_ptr<stopwatch> watch;

  // The scheduler's lock guards the rest. `failed` does not change once the task is done.
  struct edge {
    pointer target;
    bool passes_failure;
  };

  std::atomic<stage> now = stage::waiting;
  std::uint64_t number = 0;
  std::uint64_t submitter = 0;  ///< the number of the task whose code submitted it
  unsigned blockers = 0;
  unsigned blockers_in_chain = 0;
  bool has_sleepers = false;
  std::vector<edge> successors;
  std::shared_ptr<failure> failed;
  std::vector<callback<void()>> on_start, on_complete;
  std::vector<pointer> resumers;  ///< these run once it is done
  pointer next_ready;

  [[nodiscard]] bool has_reached(stage wanted) const { return now.load(std::memory_order_acquire) >= wanted; }
  [[nodiscard]] bool has_news() const { return failed != nullptr && !failed->is_reported(); }

  /// Of several causes, the one that was submitted first is kept, so that it is the same on every run.
  void inherit(const std::shared_ptr<failure>& cause) {
    if (cause != nullptr && (failed == nullptr || cause->origin < failed->origin)) failed = cause;
  }

  /// Makes this wait for `before`, and fail with it if `passes_failure`.
  static void follow(const pointer& self, task& before, bool passes_failure) {
    if (&before == self.get()) return;
    if (before.has_reached(stage::finished)) {
      if (passes_failure) self->inherit(before.failed);
    } else if (!before.successors.empty() && before.successors.back().target == self) {
      before.successors.back().passes_failure |= passes_failure;
    } else {
      before.successors.push_back({self, passes_failure});
      ++self->blockers;
    }
  }

 protected:
  /// Runs `work`, timed by the clock of `device` if that is set.
  void timed(driver* device, const auto& work) {
    if (device == nullptr) work();
    else watch = device->time([&] { work(); });
  }
};

/// Tasks, less those that are over and have nothing to tell.
class task_list {
 public:
  void add(const task::pointer& next, task::stage over) {
    if (all_.size() >= prune_at_) {
      std::erase_if(all_, [&](const task::pointer& each) { return each->has_reached(over) && !each->has_news(); });
      prune_at_ = 2 * all_.size() + 16;
    }
    all_.push_back(next);
  }

  void clear() { all_.clear(), prune_at_ = 16; }
  [[nodiscard]] const std::vector<task::pointer>& all() const { return all_; }

 private:
  std::vector<task::pointer> all_;
  std::size_t prune_at_ = 16;
};
}  // namespace weft::detail
