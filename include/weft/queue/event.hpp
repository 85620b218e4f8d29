#pragma once

#include <weft/queue/scheduler.hpp>

#include <array>
#include <chrono>
#include <concepts>
#include <optional>

namespace weft {
/// Stands for work that was submitted. Its copies stand for the same work, and one that is made with none is done.
/// A coroutine can `co_await` it, and then goes on in one of weft's threads.
class event {
  using task = detail::task;
  using scheduler = detail::scheduler;

 public:
  event() = default;

  /// Made by a queue or a graph.
  explicit event(task::pointer work) : task_(std::move(work)) {}

  /// Returns when the work has ended and the callbacks added so far have run. Throws what either threw, each time.
  void wait() const {
    if (task_ != nullptr) scheduler::instance().join(*task_);
  }

  /// Whether `wait` would return or throw at once.
  [[nodiscard]] bool is_done() const { return task_ == nullptr || task_->has_reached(task::stage::done); }

  /// Waits, and gives the time that the work took by its device's clock. That of a graph's run is by the host's.
  [[nodiscard]] std::chrono::nanoseconds elapsed() const {
    if (task_ == nullptr) return {};
    wait();
    return std::chrono::nanoseconds(task_->watch != nullptr ? task_->watch->nanoseconds()
                                                            : task_->ended - start().started);
  }

  /// Has `function` called in one of weft's threads just before the work starts or is given up; now, if that is past.
  template <std::invocable Function>
  void on_start(Function function) const {
    add(task_ != nullptr ? &start() : nullptr, &task::on_start, task::stage::running, std::move(function));
  }

  /// Has `function` called in one of weft's threads when the work has ended or failed; now, if it is done. In it,
  /// `wait` tells which.
  template <std::invocable Function>
  void on_complete(Function function) const {
    add(task_.get(), &task::on_complete, task::stage::done, std::move(function));
  }

  [[nodiscard]] bool await_ready() const { return is_done(); }
  template <std::invocable Coroutine>
  [[nodiscard]] bool await_suspend(Coroutine coroutine) const {
    struct resumer final : task {
      explicit resumer(Coroutine waiting) : suspended(waiting) { may_hold_up_others = false; }
      void run() override { suspended(); }
      Coroutine suspended;
    };
    const task::pointer awaited = task_;  // the coroutine, and this with it, may be gone before the call returns
    return scheduler::instance().add(*awaited, &task::resumers, task::stage::done,
                                     task::pointer(std::make_shared<resumer>(coroutine)));
  }
  void await_resume() const { wait(); }

 protected:
  [[nodiscard]] const task::pointer& work() const { return task_; }

 private:
  friend const task::pointer& task_of(const event& handle) { return handle.task_; }

  [[nodiscard]] task& start() const { return task_->members.empty() ? *task_ : *task_->members[0]; }

  template <class Function>
  static void add(task* owner, std::vector<detail::callback<void()>> task::* list, task::stage passed,
                  Function function) {
    const detail::callback<void()> held = [own = std::make_shared<Function>(std::move(function))] { (*own)(); };
    if (owner == nullptr || !scheduler::instance().add(*owner, list, passed, held)) held();
  }

  task::pointer task_;
};

namespace detail {
template <class Result>
struct valued_task : task {
  std::optional<Result> result;
};
}  // namespace detail

/// The event of a pipeline, which also gives its result.
template <class Result>
class value_event : public event {
 public:
  value_event() = default;

  /// Made by a queue.
  explicit value_event(std::shared_ptr<detail::valued_task<Result>> pipeline) : event(std::move(pipeline)) {}

  /// Waits, and gives what the plan's `run` would. Throws as `wait` does, and if it stands for no work.
  [[nodiscard]] Result get() const {
    wait();
    const auto* const pipeline = static_cast<const detail::valued_task<Result>*>(work().get());
    if (pipeline == nullptr || !pipeline->result) detail::fail("this event stands for no work, and so has no value");
    return *pipeline->result;
  }

  [[nodiscard]] Result await_resume() const { return get(); }
};

/// The events that some work must follow. It fails with the same cause if one of them fails.
template <std::derived_from<event>... Events>
[[nodiscard]] std::array<event, sizeof...(Events)> after(const Events&... events) {
  return {static_cast<const event&>(events)...};
}

template <std::ranges::input_range Events>
  requires std::derived_from<std::ranges::range_value_t<Events>, event>
[[nodiscard]] std::vector<event> after(Events&& events) {
  std::vector<event> all;
  for (const event& each : events) all.push_back(each);
  return all;
}
}  // namespace weft
