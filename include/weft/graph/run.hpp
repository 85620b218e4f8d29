// Submits one run of a graph.
#pragma once

#include <weft/graph/steps.hpp>
#include <weft/queue/event.hpp>

#include <memory>
#include <vector>

namespace weft::detail::graphs {
class step_task final : public task {
 public:
  explicit step_task(std::shared_ptr<const step> work) : step_(std::move(work)) {
    where = step_->where;
    if (step_->has_parameters) frozen_ = step_->jobs;
    for (job& each : frozen_) each.work.freeze_parameters();
  }

  /// What a slot held for an earlier run cannot matter, nor can a transient that has no memory.
  [[nodiscard]] std::vector<use> uses() const {
    std::vector<use> all;
    for (const job& each : step_->jobs) each.work.add_uses(all);
    std::erase_if(all, [](const use& each) { return is_transient(*each.array); });
    for (use& each : all)
      each.replaces |= std::find(step_->fresh.begin(), step_->fresh.end(), each.array->backing) != step_->fresh.end();
    return all;
  }

  void run() override {
    timed(timeline::is_any_open() && where.what == venue::compute ? where.device->own_driver() : nullptr,
          [&] { step_->run(frozen_.empty() ? step_->jobs : frozen_); });
  }
  void release() override { step_ = nullptr, frozen_.clear(); }
  [[nodiscard]] std::string name() const override { return step_->name; }

 private:
  std::shared_ptr<const step> step_;
  std::vector<job> frozen_;
};

/// Gives the task that ends the run, which starts after `events` and `previous`.
inline task::pointer submit_run(const std::shared_ptr<const std::vector<step>>& steps, std::span<const event> events,
                                task* previous, task_list& all) {
  std::vector<std::pair<task::pointer, std::vector<use>>> tasks;
  for (const step& each : *steps) {
    const auto next = std::make_shared<step_task>(std::shared_ptr<const step>(steps, &each));
    tasks.emplace_back(next, next->uses());
  }
  const task::pointer start = std::make_shared<task>();
  task::pointer end = std::make_shared<task>();
  end->members.push_back(start);
  for (const auto& each : tasks) end->members.push_back(each.first);

  std::vector<scheduler::prerequisite> before{{previous, bond::order}}, within{{start.get(), bond::stated}};
  for (const event& each : events) before.push_back({task_of(each).get(), bond::stated});
  within.reserve(tasks.size() + 1);
  scheduler& queued = scheduler::instance();
  queued.submit(start, all, before, {});
  for (const auto& [next, uses] : tasks) {
    queued.submit(next, all, std::span(within).first(1), uses);
    within.push_back({next.get(), bond::stated});
  }
  queued.submit(end, all, within, {});
  return end;
}
}  // namespace weft::detail::graphs
