// Runs the tasks of every queue and graph, each once those that it depends on have finished.
#pragma once

#include <weft/queue/crew.hpp>
#include <weft/queue/hazards.hpp>
#include <weft/queue/shift.hpp>
#include <weft/runtime/pending.hpp>

#include <condition_variable>
#include <mutex>

namespace weft::detail {
class WEFT_SHARED scheduler {
  using stage = task::stage;
  using held_lock = std::unique_lock<std::mutex>;

 public:
  struct prerequisite {
    task* before;  ///< may be null
    bond why;
  };

  /// Never destroyed, so that a queue can be a global.
  static scheduler& instance() {
    static auto* const only = new scheduler;
    return *only;
  }

  /// Adds `next` to `list`, and has it run after `prerequisites` and the tasks that its `uses` conflict with.
  void submit(const task::pointer& next, task_list& list, const auto& prerequisites, std::span<const use> uses) {
    spent_tasks spent;
    const held_lock lock = locked();
    crew_->prepare(next->where);
    list.add(next, stage::done, spent);
    next->number = ++last_task_number;
    next->submitter = current != nullptr ? current->number : 0;
    count_start();
    try {
      for (const auto& each : prerequisites)
        if (const prerequisite given = prerequisite_of(each); given.before != nullptr)
          task::follow(next, alive(*given.before), given.why);
      for (const use& each : uses)
        hazards_.each_conflict(*each.array, each.writes, [&](const task::pointer& before, bool spoils) {
          task::follow(next, alive(*before), spoils && !each.replaces ? bond::contents : bond::order);
        });
      for (const use& each : uses) check_not_lent({each.array, 1}, each.writes);
      for (const use& each : uses) hazards_.note(next, each, spent);
    } catch (const std::exception&) {
      next->fail_with(failure::of(std::current_exception(), next->number));
    }
    if (next->blockers == 0) crew_->push(next, next->where), crew_->call();
  }

  /// Waits, and throws its failure. In a callback for the task's completion it does not wait.
  void join(task& awaited) {
    if (&awaited != current) wait(awaited, stage::done);
    else if (!awaited.has_reached(stage::finished)) fail("queued work cannot wait for itself");
    if (awaited.outcome() == nullptr) return;
    for (const task::pointer& each : awaited.members)
      if (each->failed != nullptr) each->failed->settle();
    awaited.outcome()->report();
  }

  /// Waits for those in the list now, and throws the first failure that nobody has been told of. A callback does not
  /// wait for other callbacks, which may be doing the same.
  void join(const task_list& list) {
    const bool is_callback = current != nullptr && current->has_reached(stage::finished);
    const held_lock lock = await_all(list, last_task_number, is_callback ? stage::finished : stage::done);
    for (const task::pointer& each : list.all())
      if (each->has_reached(stage::finished) && each->has_news()) each->outcome()->report();
  }

  /// Waits for the list, and for what its callbacks add to it.
  void abandon(const task_list& list) noexcept {
    const held_lock lock = await_all(list, UINT64_MAX, stage::done);
    for (const task::pointer& each : list.all())
      if (each->failed != nullptr) each->failed->is_abandoned = true;
  }

  /// Adds to one of the lists of a task that has not `passed` that stage, and tells whether it had not.
  template <class Item>
  bool add(task& owner, std::vector<Item> task::* list, stage passed, const Item& item) {
    const held_lock lock = locked();
    if (alive(owner).has_reached(passed)) return false;
    (owner.*list).push_back(item);
    return true;
  }

 private:
  static inline constinit thread_local task* current = nullptr;  ///< whose code or callbacks this thread is running
  static inline constinit thread_local venue place;              ///< where it has a place for that

  scheduler() {
    failure::spare();
    pending_work_waiter = [](std::span<const array_ref> arrays, bool writes) {
      // A plan's or a copy's arrays have been waited for. A host range is the caller's to keep untouched: it may be in
      // a thread that a host job has lent it to, or be a new one at an old address.
      if (shift::is_in_plan || unsettled_work == 0) return;
      for (const array_ref& each : arrays)
        if (each.backing != nullptr) instance().await(each, writes);
    };
    around_fork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); });
    on_fork_in_child([] { instance().start_afresh(); });
  }

  static prerequisite prerequisite_of(prerequisite given) { return given; }
  static prerequisite prerequisite_of(const auto& event) { return {task_of(event).get(), bond::stated}; }

  held_lock locked() {
    held_lock lock(mutex_, std::defer_lock);
    relock(lock);
    return lock;
  }

  /// A child has none of the parent's threads, and its condition variables may count them as waiting.
  void start_afresh() {
    crew_ = new crew(work);
    changed_ = new std::condition_variable;
    last_of_parent_ = last_task_number;
  }

  task& alive(task& any) const {
    if (any.number > last_of_parent_ || any.has_reached(stage::done)) return any;
    if (!any.has_reached(stage::finished))
      any.failed = std::make_shared<failure>(
          std::make_exception_ptr(error("weft: work that was queued before a fork does not run in the child")),
          any.number);
    any.now = stage::done;
    return any;
  }

  /// It spins while short tasks keep finishing. A thread that runs a task gives up its place while it sleeps.
  void wait(task& awaited, stage wanted) {
    constexpr std::uint64_t longest_spin = 40 * patience;
    for (const std::uint64_t limit = monotonic_nanoseconds() + longest_spin; !awaited.has_reached(wanted);) {
      const std::uint64_t seen = finishes_;
      // To watch the count meanwhile would take its cache line from the thread that runs the tasks, at every one.
      if (spin_until([&] { return awaited.has_reached(wanted); }) || finishes_ == seen ||
          monotonic_nanoseconds() > limit)
        break;
    }
    if (awaited.has_reached(wanted)) return;
    held_lock lock = locked();
    if (current != nullptr) crew_->leave(place), crew_->call();
    alive(awaited).has_sleepers = true;
    changed_->wait(lock, [&] { return awaited.has_reached(wanted); });
    if (current != nullptr) crew_->enter(place);
  }

  /// From the newest, which is mostly the only one to sleep for. The list may change whenever the lock is free.
  held_lock await_all(const task_list& list, std::uint64_t last, stage wanted) {
    const auto is_pending = [&](const task::pointer& each) {
      return each->number <= last && each.get() != current && !each->has_reached(wanted);
    };
    for (held_lock lock = locked();; relock(lock)) {
      const auto found = std::find_if(list.all().rbegin(), list.all().rend(), is_pending);
      if (found == list.all().rend()) return lock;
      const task::pointer awaited = *found;  // NOLINT(performance-unnecessary-copy-initialization): the list may change
      lock.unlock();
      wait(*awaited, wanted);
    }
  }

  /// A host job does not wait for what others submitted after it, which may be waiting for it.
  void await(const array_ref& array, bool writes) {
    std::vector<std::pair<task::pointer, bool>> conflicts;
    {
      const held_lock lock = locked();
      const bool is_job = current != nullptr && current->may_hold_up_others && !current->has_reached(stage::finished);
      hazards_.each_conflict(array, writes, [&](const task::pointer& other, bool spoils) {
        if (other->has_reached(stage::finished) && !spoils) return;
        if (!is_job || other->number < current->number || other->submitter == current->number)
          conflicts.emplace_back(other, spoils);
      });
    }
    for (const auto& [other, spoils] : conflicts) wait(*other, stage::finished);
    for (const auto& [other, spoils] : conflicts)
      if (spoils && other->failed != nullptr && other->failed->is_news()) other->failed->report();
  }

  static void work() {
    scheduler& self = instance();
    shift own;
    held_lock lock = self.locked();
    self.crew_->arrive();
    for (;;) {
      task::pointer next = self.crew_->take(lock, place);
      current = next.get();
      if (next->has_reached(stage::finished)) self.call_back(next, lock);
      else self.run(own, std::move(next), lock);
      current = nullptr;
      self.crew_->leave(place);
    }
  }

  void run(shift& own, task::pointer first, held_lock& lock) {
    own.start_with(std::move(first));
    lock.unlock();
    std::size_t completed = 0;
    std::exception_ptr thrown = own.run(completed, [&] {
      const held_lock again = locked();
      // In a trace, a launch would seem to have started before it was submitted.
      if (!timeline::is_any_open()) own.extend();
    });
    relock(lock);
    if (thrown) own.tasks[completed]->fail_with(failure::of(std::move(thrown), own.tasks[completed]->number));
    for (const task::pointer& each : own.tasks) finish(each);
    own.tasks.clear();
  }

  void count_start() {
    if (unfinished_++ == 0) ++unsettled_work;
  }

  void finish(const task::pointer& ended) {
    for (const auto& [after, why] : ended->successors) {
      after->inherit(*ended, why);
      if (--after->blockers == 0 && !after->has_reached(stage::running)) crew_->push(after, after->where);
    }
    ended->successors.clear(), ended->first_successor = nullptr;
    const bool has_callbacks = !ended->on_complete.empty();
    if (has_callbacks) crew_->push(ended, {});
    if (--unfinished_ == 0) --unsettled_work;
    finishes_.store(finishes_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    advance(*ended, has_callbacks ? stage::finished : stage::done);
  }

  void call_back(const task::pointer& ended, held_lock& lock) {
    std::exception_ptr thrown;
    while (!ended->on_complete.empty()) {
      std::vector<callback<void()>> callbacks = std::exchange(ended->on_complete, {});
      lock.unlock();
      if (std::exception_ptr first = shift::call_each(callbacks); !thrown) thrown = std::move(first);
      relock(lock);
    }
    if (thrown) ended->complaint = failure::of(std::move(thrown), ended->number);
    advance(*ended, stage::done);
  }

  void advance(task& ended, stage next) {
    ended.now.store(next, std::memory_order_release);
    if (ended.has_sleepers) changed_->notify_all();
    if (next != stage::done) return;
    for (task::pointer& each : std::exchange(ended.resumers, {})) {
      each->number = ++last_task_number;
      count_start();
      crew_->push(std::move(each), {});
    }
  }

  // What every task changes is on the lock's cache line.
  alignas(64) std::mutex mutex_;
  std::size_t unfinished_ = 0;
  std::atomic<std::uint64_t> finishes_ = 0;
  crew* crew_ = new crew(work);
  std::condition_variable* changed_ = new std::condition_variable;
  hazards hazards_;
  std::uint64_t last_of_parent_ = 0;
};
}  // namespace weft::detail
