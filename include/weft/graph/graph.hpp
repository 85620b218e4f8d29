#pragma once

#include <weft/graph/graphviz.hpp>
#include <weft/graph/host_job.hpp>
#include <weft/graph/plan_job.hpp>
#include <weft/graph/run.hpp>

#include <memory>
#include <mutex>
#include <string>

namespace weft {
/// Jobs that are described once and run any number of times. The results are those of running them in the order that
/// they were added; jobs that do not touch what the others write run at the same time. Each function that adds a job
/// throws, with nothing changed, if that reads a transient which no job before it writes.
class graph {
 public:
  /// Plans that name no device run on `target`.
  explicit graph(device target) : device_(target) {}
  graph() : graph(default_device()) {}

  /// These leave `other` empty.
  graph(graph&& other) noexcept : device_(other.device_), own_(std::exchange(other.own_, {})) {}
  graph& operator=(graph&& other) noexcept {
    const graph old(std::move(*this));
    device_ = other.device_;
    own_ = std::exchange(other.own_, {});
    return *this;
  }

  /// Waits for its runs, and throws nothing.
  ~graph() { detail::scheduler::instance().abandon(own_.tasks); }

  /// An array for this graph's jobs alone, with unspecified contents at the start of each run. It gets memory, if it
  /// needs any, at the first run.
  template <detail::storable T, detail::length Length>
  [[nodiscard]] buffer_slice<T> transient(Length length) {
    const detail::array_ref array =
        detail::graphs::new_transient(detail::checked_length("transient", length), sizeof(T));
    const std::lock_guard lock(mutex_);
    own_.outline.transients.push_back({array});
    return detail::buffer_access::slice_over<T>(array);
  }

  /// Adds a kernel or a pipeline. A pipeline's results go to the starts of the arrays of `weft::into(arrays...)`, and
  /// one that is an empty optional fails the run.
  template <class Result, detail::storable... Targets>
  void add(std::string name, plan<Result> work, const detail::outputs<Targets...>& results = {}) {
    add_job(detail::graphs::plan_job(std::move(name), std::move(work), device_, results));
  }
  template <class Result, detail::storable... Targets>
  void add(plan<Result> work, const detail::outputs<Targets...>& results = {}) {
    add("", std::move(work), results);
  }

  /// Adds a call of `function` in one of weft's threads, with a `std::span` for each array and a value for each
  /// `param`. It reads a span of const, and may write any other.
  template <std::move_constructible Function, detail::graphs::host_argument... Arguments>
  void host(std::string name, Function function, Arguments&&... arguments) {
    add_job(detail::graphs::host_job(std::move(name), std::move(function), std::index_sequence_for<Arguments...>{},
                                     std::forward<Arguments>(arguments)...));
  }
  template <std::move_constructible Function, detail::graphs::host_argument... Arguments>
    requires(!std::is_constructible_v<std::string, Function>)
  void host(Function function, Arguments&&... arguments) {
    host("host job", std::move(function), std::forward<Arguments>(arguments)...);
  }

  /// Reads each `param`, and returns at once. The run follows `after`, and the run before. Throws if there is no memory
  /// for the transients.
  event run(std::span<const event> after = {}) {
    const std::lock_guard lock(mutex_);
    if (own_.steps == nullptr) {
      own_.placed = detail::graphs::placed(own_.outline.jobs);
      own_.steps =
          std::make_shared<std::vector<detail::graphs::step>>(detail::graphs::steps_of(own_.outline, own_.placed));
    }
    own_.last = detail::graphs::submit_run(own_.steps, after, own_.last.get(), own_.tasks);
    return event(own_.last);
  }

  /// The jobs, their devices, their order and which of them run as one, in Graphviz's language.
  [[nodiscard]] std::string graphviz() const {
    const std::lock_guard lock(mutex_);
    return detail::graphs::graphviz_of(own_.outline,
                                       own_.steps != nullptr ? own_.placed : detail::graphs::placed(own_.outline.jobs));
  }

 private:
  struct state {
    detail::graphs::outline outline;
    std::shared_ptr<const std::vector<detail::graphs::step>> steps;  ///< null until it runs as it now is
    std::vector<detail::graphs::job> placed;                         ///< the jobs as the steps have them
    detail::task::pointer last;
    detail::task_list tasks;
  };

  void add_job(detail::graphs::job next) {
    const std::lock_guard lock(mutex_);
    own_.outline.add(std::move(next));
    own_.steps = nullptr;
  }

  device device_;
  mutable std::mutex mutex_;
  state own_;
};
}  // namespace weft
