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
    bool passes_failure;
  };

  /// Never destroyed, so that a queue can be a global.
  static scheduler& instance() {
    static auto* const only = new scheduler;
    return *only;
  }

  /// Adds `next` to `list`, and has it run after `prerequisites` and the tasks that its `uses` conflict with.
  void submit(const task::pointer& next, task_list& list, const auto& prerequisites, std::span<const use> uses) {
    const held_lock lock = locked();
    crew_->prepare(next->where);
    list.add(next, stage::done);
    next->number = ++last_number_;
    next->submitter = current != nullptr ? current->number : 0;
    ++unsettled_work;
    try {
      for (const auto& each : prerequisites)
        if (const prerequisite given = prerequisite_of(each); given.before != nullptr)
          task::follow(next, alive(*given.before), given.passes_failure);
      for (const use& each : uses)
        hazards_.each_conflict(*each.array, each.writes, [&](const task::pointer& before, bool spoils) {
          task::follow(next, alive(*before), spoils && !each.replaces);
        });
      for (const use& each : uses) hazards_.note(next, each);
    } catch (const std::bad_alloc&) {
      next->inherit(failure_of(*next, std::current_exception()));
    }
    if (next->blockers == 0) crew_->push(next, next->where), crew_->call();
  }

  /// Returns at once in a callback for the task's completion.
  void wait(task& awaited) {
    if (awaited.has_reached(stage::done) || (&awaited == current && awaited.has_reached(stage::finished))) return;
    if (&awaited == current) fail("queued work cannot wait for itself");
    wait(awaited, stage::done);
  }

  /// Waits, and throws its failure.
  void join(task& awaited) {
    wait(awaited);
    if (awaited.failed != nullptr) awaited.failed->report();
  }

  /// Waits for those in the list now, and throws the first failure that nobody has been told of.
  void join(const task_list& list) {
    std::vector<task::pointer> all;
    {
      const held_lock lock = locked();
      all = list.all();
    }
    if (const std::shared_ptr<failure> first = await_all(all, [](failure& /*each*/) {})) first->report();
  }

  /// Waits for a list that nothing can add to any more.
  void abandon(const task_list& list) noexcept {
    await_all(list.all(), [](failure& each) { each.is_abandoned = true; });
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
    pending_work_waiter = [](std::span<const array_ref> arrays, bool writes) {
      // A plan's or a copy's arrays have been waited for.
      if (unsettled_work == 0 || (current != nullptr && current->is_in_run && place.what != venue::host)) return;
      for (const array_ref& each : arrays) instance().await(each, writes);
    };
    around_fork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); });
    on_fork_in_child([] { instance().start_afresh(); });
  }

  static prerequisite prerequisite_of(prerequisite given) { return given; }
  static prerequisite prerequisite_of(const auto& event) { return {task_of(event).get(), true}; }

  /// It is held for far less time than a sleep would take.
  held_lock locked() {
    held_lock lock(mutex_, std::defer_lock);
    relock(lock);
    return lock;
  }
  static void relock(held_lock& lock) {
    for (unsigned tries = 0; tries < 200; ++tries, spin_pause())
      if (lock.try_lock()) return;
    lock.lock();
  }

  /// A child has none of the parent's threads, and its condition variables may count them as waiting.
  void start_afresh() {
    crew_ = new crew(work);
    changed_ = new std::condition_variable;
    last_of_parent_ = last_number_;
  }

  task& alive(task& any) {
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
      if (!spin_until([&] { return awaited.has_reached(wanted) || finishes_ != seen; }) ||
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

  /// From the last, which is mostly the only one to sleep for. Gives the first failure that is news.
  std::shared_ptr<failure> await_all(std::span<const task::pointer> all, const auto& visit_news) {
    std::shared_ptr<failure> first;
    for (auto each = all.rbegin(); each != all.rend(); ++each) {
      if (each->get() == current) continue;
      if (!(*each)->has_reached(stage::done)) wait(**each, stage::done);
      if ((*each)->has_news()) visit_news(*(first = (*each)->failed));
    }
    return first;
  }

  /// A host job does not wait for what others submitted after it, which may be waiting for it.
  void await(const array_ref& array, bool writes) {
    std::vector<std::pair<task::pointer, bool>> conflicts;
    {
      const held_lock lock = locked();
      const bool is_job = current != nullptr && current->may_hold_up_others && !current->has_reached(stage::finished);
      hazards_.each_conflict(array, writes, [&](const task::pointer& other, bool spoils) {
        if ((spoils || !other->has_reached(stage::finished)) &&
            (!is_job || other->number < current->number || other->submitter == current->number))
          conflicts.emplace_back(other, spoils);
      });
    }
    for (const auto& [other, spoils] : conflicts) wait(*other, stage::finished);
    const held_lock lock = locked();
    for (const auto& [other, spoils] : conflicts)
      if (spoils && other->has_news()) other->failed->report();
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
    std::exception_ptr thrown = own.run(completed);
    relock(lock);
    if (thrown) own.tasks[completed]->inherit(failure_of(*own.tasks[completed], std::move(thrown)));
    for (const task::pointer& each : own.tasks) finish(each);
    own.tasks.clear();
  }

  void finish(const task::pointer& ended) {
    for (const auto& [after, passes_failure] : std::exchange(ended->successors, {})) {
      if (passes_failure) after->inherit(ended->failed);
      if (--after->blockers == 0 && !after->has_reached(stage::running)) crew_->push(after, after->where);
    }
    const bool has_callbacks = !ended->on_complete.empty();
    if (has_callbacks) crew_->push(ended, {});
    --unsettled_work;
    finishes_.fetch_add(1, std::memory_order_relaxed);
    advance(*ended, has_callbacks ? stage::finished : stage::done);
  }

  /// What a callback throws reaches whoever waits, but not the work that has followed the task.
  void call_back(const task::pointer& ended, held_lock& lock) {
    std::exception_ptr thrown;
    while (!ended->on_complete.empty()) {
      std::vector<callback<void()>> callbacks = std::exchange(ended->on_complete, {});
      lock.unlock();
      if (std::exception_ptr first = shift::call_each(callbacks); !thrown) thrown = std::move(first);
      relock(lock);
    }
    if (thrown && ended->failed == nullptr) ended->failed = failure_of(*ended, std::move(thrown));
    advance(*ended, stage::done);
  }

  void advance(task& ended, stage next) {
    ended.now.store(next, std::memory_order_release);
    if (ended.has_sleepers) changed_->notify_all();
    if (next != stage::done) return;
    for (task::pointer& each : std::exchange(ended.resumers, {})) {
      each->number = ++last_number_;
      ++unsettled_work;
      crew_->push(std::move(each), {});
    }
  }

  std::shared_ptr<failure> failure_of(const task& origin, std::exception_ptr cause) const noexcept {
    try {
      return std::make_shared<failure>(std::move(cause), origin.number);
    } catch (const std::bad_alloc&) {
      return out_of_memory_;
    }
  }

  static std::shared_ptr<failure> spare_failure() {
    auto made = std::make_shared<failure>(
        std::make_exception_ptr(error("weft: out of memory on the host, for queued work")), 0);
    made->settle();
    return made;
  }

  std::mutex mutex_;
  crew* crew_ = new crew(work);
  std::condition_variable* changed_ = new std::condition_variable;
  hazards hazards_;
  std::uint64_t last_number_ = 0, last_of_parent_ = 0;
  std::atomic<std::uint64_t> finishes_ = 0;
  const std::shared_ptr<failure> out_of_memory_ = spare_failure();
};
}  // namespace weft::detail
