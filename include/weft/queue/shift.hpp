// The tasks that a thread runs at one go: one, or launches that each wait only for those before.
#pragma once

#include <weft/queue/task.hpp>
#include <weft/runtime/chain.hpp>
#include <weft/runtime/registry.hpp>
#include <weft/runtime/timeline.hpp>

#include <vector>

namespace weft::detail {
class WEFT_SHARED shift {
 public:
  shift() { tasks.reserve(chain::most_links); }

  static inline constinit thread_local bool is_in_plan = false;  ///< or in a copy, as opposed to the user's own code

  std::vector<task::pointer> tasks;

  /// Under the scheduler's lock.
  void start_with(task::pointer first) {
    is_failed_ = first->failed != nullptr;
    openings_ = std::move(first->on_start);
    first->now.store(task::stage::running, std::memory_order_release);
    first->prefetch_successors();
    tasks.push_back(std::move(first));
    if (tasks[0]->link != nullptr && !is_failed_) extend();
  }

  /// Under the scheduler's lock. A link must fail with the one before it, since it is skipped if that faults.
  void extend() {
    for (std::size_t i = 0; i < tasks.size() && tasks.size() < chain::most_links; ++i)
      for (const auto& [after, why] : tasks[i]->successors)
        if (++after->blockers_in_chain == after->blockers && i + 1 == tasks.size() && why != bond::order &&
            after->link != nullptr && after->where == tasks[0]->where && after->failed == nullptr &&
            after->on_start.empty()) {
          after->now.store(task::stage::running, std::memory_order_release);
          after->prefetch_successors();
          tasks.push_back(after);
        }
    for (const task::pointer& each : tasks)
      for (const task::edge& edge : each->successors) edge.target->blockers_in_chain = 0;
  }

  /// Outside the lock, which `look_for_more` takes to `extend` a chain. Gives what task `completed` threw, if anything.
  std::exception_ptr run(std::size_t& completed, const auto& look_for_more) {
    task& first = *tasks[0];
    std::exception_ptr thrown = call_each(openings_);
    chain links;
    is_in_plan = timeline::is_in_work = first.where.what != venue::host;
    first.started = monotonic_nanoseconds();
    try {
      if (!thrown && !is_failed_) tasks.size() == 1 ? first.run() : run_chain(links, look_for_more);
    } catch (...) {
      thrown = std::current_exception();
    }
    is_in_plan = timeline::is_in_work = false;
    // The host sees only the ends of a chain.
    const std::uint64_t start = first.started, length = monotonic_nanoseconds() - start;
    completed = thrown ? links.completed : tasks.size();
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      task& each = *tasks[i];
      each.started = start + length * i / tasks.size();
      each.ended = start + length * (i + 1) / tasks.size();
      if (i < links.watches.size()) each.watch = std::move(links.watches[i]);
      if (timeline::is_any_open() && !is_failed_ && i <= completed) note(each, i == completed);
      each.release();
    }
    return is_failed_ ? nullptr : thrown;
  }

  /// Calls and drops them all, and gives the first exception.
  static std::exception_ptr call_each(std::vector<callback<void()>>& callbacks) {
    std::exception_ptr thrown;
    for (const callback<void()>& each : callbacks) {
      try {
        each();
      } catch (...) {
        if (!thrown) thrown = std::current_exception();
      }
    }
    callbacks.clear();
    return thrown;
  }

 private:
  void run_chain(chain& links, const auto& look_for_more) {
    const auto list_links = [&] {
      while (links.links.size() < tasks.size()) links.links.push_back(tasks[links.links.size()]->link);
    };
    links.links.reserve(chain::most_links);
    list_links();
    links.add_links = [&] { look_for_more(), list_links(); };
    tasks[0]->where.device->run(links);
  }

  WEFT_COLD static void note(const task& done, bool failed) try {
    const venue& where = done.where;
    if (std::string name = done.name(); !name.empty())
      timeline::note({std::move(name),
                      where.device != nullptr     ? where.device->name()
                      : where.what == venue::host ? "host"
                                                  : "cpu",
                      done.started, done.ended, failed,
                      done.watch != nullptr && !failed ? done.watch->nanoseconds() : 0});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): work must not fail because it is traced
  }

  bool is_failed_ = false;
  std::vector<callback<void()>> openings_;
};
}  // namespace weft::detail
