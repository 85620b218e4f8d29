// Bound work of any kind, as queues and graphs keep it.
#pragma once

#include <weft/queue/task.hpp>
#include <weft/runtime/launch_plan.hpp>
#include <weft/runtime/parameters.hpp>

#include <optional>
#include <vector>

namespace weft::detail {
struct errand {
  struct extra {
    array_ref array;
    bool is_written;
  };

  std::optional<bound_launch> kernel = {};
  std::optional<bound_job> pipeline = {};
  std::vector<extra> extras = {};  ///< a host job's arrays, or where a pipeline's results go

  /// Work that has no device of its own gets `fallback`.
  static errand of(bound_launch work, device fallback) { return errand{.kernel = std::move(work)}.placed(fallback); }
  static errand of(bound_job work, device fallback) { return errand{.pipeline = std::move(work)}.placed(fallback); }

  [[nodiscard]] bool is_host_job() const { return !kernel && !pipeline; }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): each caller knows which it is
  template <class Bound>
  [[nodiscard]] const Bound& bound() const {
    if constexpr (std::same_as<Bound, bound_launch>) return *kernel;
    else return *pipeline;
  }
  [[nodiscard]] placement place() const { return kernel ? kernel->place : pipeline->place; }
  void move_to(placement target) { (kernel ? kernel->place : pipeline->place) = target; }
  // NOLINTEND(bugprone-unchecked-optional-access)

  [[nodiscard]] std::string name() const {
    return kernel ? std::string(kernel->work.what->source.name) : pipeline ? pipeline->what->name : "host job";
  }

  [[nodiscard]] venue where() const {
    if (is_host_job()) return {};
    accelerator* const target = place().target_accelerator();
    return {target != nullptr && target->own_driver() != nullptr ? venue::compute : venue::cpu, target};
  }

  /// Adds those of the arrays that it touches, which are not parameters.
  void add_uses(std::vector<use>& all) const {
    const auto add = [&](const array_ref& array, bool writes, bool replaces) {
      if (array.size != 0 && !is_parameter(array)) all.push_back({&array, writes, replaces});
    };
    for (std::size_t i = 0; kernel && i < kernel->work.arrays.size(); ++i)
      if (const ir::array_use& how = kernel->work.what->uses[i]; how.read || how.written)
        add(kernel->work.arrays[i], how.written, !kernel->work.needs_contents(i));
    if (pipeline) {
      const bool fills = pipeline->what->count == nullptr && pipeline->stages.prepare == nullptr &&
                         pipeline->stages.record_leaves.empty();
      for (const array_ref& each : pipeline->arrays) add(each, false, false);
      for (const array_ref& each : pipeline->outputs) add(each, true, fills && is_replaced_by(each, pipeline->rows));
    }
    for (const extra& each : extras) add(each.array, each.is_written, pipeline && is_replaced_by(each.array, 1));
  }

  void each_array(const auto& visit) {
    if (kernel) std::for_each(kernel->work.arrays.begin(), kernel->work.arrays.end(), visit);
    if (pipeline) std::for_each(pipeline->arrays.begin(), pipeline->arrays.end(), visit);
    if (pipeline) std::for_each(pipeline->outputs.begin(), pipeline->outputs.end(), visit);
    for (extra& each : extras) visit(each.array);
  }

  /// Gives up all that it shares. The thread that made its lists frees them sooner than another would, so they stay.
  void let_go() {
    each_array([](const array_ref& each) { each.owner.prefetch(); });
    each_array([](array_ref& each) { each.owner = {}; });
    if (kernel) kernel->work.owner = {};
  }

  void prefetch() const {
    const auto ask = [](const auto& list) { prefetch_to_write(list.data(), std::span(list).size_bytes()); };
    if (kernel) ask(kernel->work.arrays), ask(kernel->work.scalars);
    if (pipeline) ask(pipeline->arrays), ask(pipeline->scalars), ask(pipeline->outputs);
  }

  /// Takes the value that each parameter has now, for good.
  void freeze_parameters() {
    if (kernel) read_parameters(kernel->work);
    each_array([](array_ref& each) {
      if (is_parameter(each)) each = value_now(each);
    });
  }

 private:
  errand&& placed(device fallback) && {
    if (!place().is_given()) move_to(placement(fallback));
    return std::move(*this);
  }
};

/// Gives work that is left to weft its device. Where its buffers were last written does not depend on what runs beside
/// it.
inline void decide(errand& work) {
  if (work.kernel) work.move_to(decided(work.kernel->work, work.kernel->place, true));
  if (work.pipeline) work.move_to(decided(*work.pipeline, true));
}

/// The driver of a placement that is one accelerator; else null.
inline driver* driver_at(placement place) {
  accelerator* const target = place.target_accelerator();
  return target != nullptr ? target->own_driver() : nullptr;
}
}  // namespace weft::detail
