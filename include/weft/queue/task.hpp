// One piece of queued work, as the scheduler sees it.
#pragma once

#include <weft/core/array.hpp>
#include <weft/core/callback.hpp>
#include <weft/queue/failure.hpp>
#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace weft::detail {
class accelerator;
struct launch;

/// Why one task waits for another. It fails with it if the user has `stated` that, or if it needs the `contents` that
/// the other writes and was submitted before anyone knew.
enum class bond : std::uint8_t { order, contents, stated };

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
  /// Asks for the memory that `run` reads first, which another core has mostly written.
  virtual void prefetch() const {}
  /// For a trace, which leaves out a task that has none.
  [[nodiscard]] virtual std::string name() const { return {}; }

  venue where;
  const launch* link = nullptr;  ///< all that `run` does, if a chain can do that instead
  bool may_hold_up_others = true;
  std::vector<pointer> members;  ///< for the end of a graph's run, its start and then its steps

  // Its thread sets these before it has finished.
  std::uint64_t started = 0, ended = 0;
  std::unique_ptr<stopwatch> watch;

  // The scheduler's lock guards the rest. `failed` is settled once the task has finished, and `complaint` once it is
  // done.
  struct edge {
    pointer target;
    bond why;
  };

  std::atomic<stage> now = stage::waiting;
  std::uint64_t number = 0;
  std::uint64_t submitter = 0;  ///< the number of the task whose code submitted it
  unsigned blockers = 0;
  unsigned blockers_in_chain = 0;
  bool has_sleepers = false;
  std::vector<edge> successors;
  task* first_successor = nullptr;  ///< known without a look at that list, until it has finished
  failure::pointer failed;
  failure::pointer complaint;  ///< from a callback for its completion, which other work does not share
  std::vector<callback<void()>> on_start, on_complete;
  std::vector<pointer> resumers;  ///< these run once it is done
  pointer next_ready;

  [[nodiscard]] bool has_reached(stage wanted) const { return now.load(std::memory_order_acquire) >= wanted; }

  /// What a wait for it throws.
  [[nodiscard]] failure* outcome() const { return (failed != nullptr ? failed : complaint).get(); }
  [[nodiscard]] bool has_news() const { return outcome() != nullptr && outcome()->is_news(); }

  /// Of several causes, the one that was submitted first is kept, so that it is the same on every run.
  void fail_with(const failure::pointer& cause) {
    if (failed == nullptr || cause->origin < failed->origin) failed = cause;
  }

  /// A failure that was known already is news again, since this work is lost too.
  void inherit(const task& before, bond why) {
    if (before.failed == nullptr || why == bond::order) return;
    if (!before.failed->was_known_to(number)) fail_with(before.failed);
    else if (why == bond::stated) fail_with(failure::of(before.failed->cause, number));
  }

  /// Asks for as much as a plan's task takes, and for the counts before it, with no look at it. A line from a distant
  /// core takes a Zen 3 200 ns, and a task has 10, and 5 more in its lists.
  static void prefetch_body(const task* any) {
    constexpr std::size_t counts = 16, usual_bytes = 600;
    if (any != nullptr) prefetch_to_write(reinterpret_cast<const char*>(any) - counts, counts + usual_bytes);
  }
  void prefetch_lists() const {
    prefetch_to_write(successors.data(), successors.capacity() * sizeof(edge));
    prefetch();
  }

  /// Asks for the two tasks that are likely to run after this one.
  void prefetch_successors() const {
    if (first_successor == nullptr) return;
    prefetch_body(first_successor->first_successor);
    first_successor->prefetch_lists();
  }

  static void follow(const pointer& self, task& before, bond why) {
    if (&before == self.get()) return;
    if (before.has_reached(stage::finished)) {
      self->inherit(before, why);
    } else if (!before.successors.empty() && before.successors.back().target == self) {
      before.successors.back().why = std::max(before.successors.back().why, why);
    } else {
      if (before.successors.empty()) before.successors.reserve(2);  // as for work between two buffers
      before.successors.push_back({self, why});
      if (before.first_successor == nullptr) before.first_successor = self.get();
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

/// Tasks that lists have let go of. Freeing them takes long, so this outlives the hold on the scheduler's lock.
struct spent_tasks {
  spent_tasks() = default;
  spent_tasks(const spent_tasks&) = delete;
  spent_tasks& operator=(const spent_tasks&) = delete;
  ~spent_tasks() {
    for (const task::pointer& each : all) task::prefetch_body(each.get());
    for (const task::pointer& each : all) each->prefetch_lists();
  }

  std::vector<task::pointer> all;
};

/// Tasks, less those that are over and have nothing to tell.
class task_list {
 public:
  void add(const task::pointer& next, task::stage over, spent_tasks& spent) {
    if (all_.size() >= prune_at_) {
      spent.all.reserve(spent.all.size() + all_.size());
      // Another core has run them, and waits for the lock meanwhile.
      for (const task::pointer& each : all_) WEFT_PREFETCH(&each->now), WEFT_PREFETCH(&each->failed);
      for (task::pointer& each : all_)
        if (each->has_reached(over) && !each->has_news()) spent.all.push_back(std::move(each));
      std::erase(all_, nullptr);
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
