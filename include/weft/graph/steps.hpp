// A graph as it runs: its jobs on real memory, in steps that are each one task.
#pragma once

#include <weft/graph/blocks.hpp>
#include <weft/graph/layout.hpp>
#include <weft/runtime/chain.hpp>
#include <weft/runtime/fusion.hpp>

#include <memory>
#include <vector>

namespace weft::detail::graphs {
/// One batch, or neighbours that are all launches on one device.
struct step {
  struct part {
    batch jobs;  ///< counted from the step's first
    std::unique_ptr<const fused_kernel> kernel;
  };

  venue where;
  std::size_t first = 0;
  bool is_chain = false;
  std::string name;
  std::vector<job> jobs;
  std::vector<part> parts;
  std::vector<storage*> fresh;  ///< the slots whose contents do not matter when it starts
  bool has_parameters = false;
  mutable std::unique_ptr<recording_of_commands> recording;  ///< the runs of a graph follow one another

  static std::vector<elementwise> members(std::span<const job> jobs, const batch& of) {
    std::vector<elementwise> all;
    for (std::size_t i = of.first; i < of.limit; ++i)
      all.push_back(as_elementwise(jobs[i].work).value());  // NOLINT(bugprone-unchecked-optional-access)
    return all;
  }

  static launch launch_of(std::span<const job> jobs, const part& of) {
    if (of.kernel == nullptr) return jobs[of.jobs.first].work.bound<bound_launch>().work;
    const std::vector<elementwise> all = members(jobs, of.jobs);
    return of.kernel->bind(all, 0, all[0].rows, false);
  }

  [[nodiscard]] bool uses(const storage* slot) const {
    for (const job& each : jobs)
      for (const use& how : each.uses())
        if (how.array->backing == slot) return true;
    return false;
  }

  /// `now` is its jobs, or a copy with the parameters of one run.
  void run(std::span<const job> now) const {
    for (storage* const each : fresh) each->discard();
    const part& only = parts[0];
    if (is_chain) {
      std::vector<launch> launches;
      launches.reserve(parts.size());
      chain all{.links = {}, .recording = &recording};
      for (const part& each : parts) all.links.push_back(&launches.emplace_back(launch_of(now, each)));
      where.device->run(all);
    } else if (only.kernel != nullptr) {
      execute(launch_of(now, only), now[0].work.place());
    } else if (only.jobs.is_elementwise) {
      const std::vector<elementwise> all = members(now, only.jobs);
      (*std::make_unique<block_run>(all, only.jobs.unstored))();
    } else {
      now[0].run(now[0].work);
    }
  }
};

/// `jobs` are the graph's, on their devices. Throws if there is no memory for the transients.
inline std::vector<step> steps_of(const outline& graph, std::vector<job> jobs) {
  const std::vector<batch> batches = batches_of(jobs, graph.transients);
  const slots shared(jobs, batches, graph.transients);
  std::vector<array_ref> memory;
  memory.reserve(shared.bytes.size());
  for (const std::size_t bytes : shared.bytes) memory.push_back(allocate_array(bytes, 1));

  // The kernels are written first, while each transient still has an address to itself.
  std::vector<step::part> parts;
  for (const batch& each : batches) {
    const bool is_fused = each.is_elementwise && jobs[each.first].work.where().what == venue::compute;
    parts.push_back(
        {each, is_fused ? std::make_unique<fused_kernel>(step::members(jobs, each), each.unstored) : nullptr});
  }
  std::vector<std::vector<storage*>> fresh(jobs.size());
  for (std::size_t t = 0; t < graph.transients.size(); ++t) {
    if (shared.of[t] == slots::none) continue;
    const transient& own = graph.transients[t];
    const array_ref& slot = memory[shared.of[t]];
    fresh[own.users[0]].push_back(slot.backing);
    for (const std::size_t user : own.users)
      jobs[user].work.each_array([&](array_ref& each) {
        if (each.backing != own.array.backing) return;
        each = {static_cast<const char*>(slot.data) + offset_of(each),
                each.size,
                each.element_size,
                each.indexed,
                slot.backing,
                slot.owner};
      });
  }

  std::vector<step> all;
  for (step::part& next : parts) {
    const batch own = next.jobs;
    const errand& work = jobs[own.first].work;
    const venue where = work.where();
    const bool is_link = where.what == venue::compute && (next.kernel != nullptr || work.kernel) &&
                         can_chain(step::launch_of(jobs, next), where.device->facts());
    // Alone, a pipeline's own kernel is the better: it makes wide accesses, and can stream.
    if (!is_link && own.limit - own.first == 1) next.kernel = nullptr, next.jobs.is_elementwise = false;
    const bool joins = is_link && !all.empty() && all.back().is_chain && all.back().where == where &&
                       all.back().parts.size() < chain::most_links && delays_none(jobs, all.back().first, own.first);
    step& into = joins ? all.back() : all.emplace_back();
    if (!joins) into.where = where, into.first = own.first, into.is_chain = is_link;
    for (std::size_t i = own.first; i < own.limit; ++i) {
      (into.name += into.jobs.empty() ? "" : i == own.first ? ", " : " + ") += jobs[i].name;
      for (storage* const slot : fresh[i])
        if (!into.uses(slot)) into.fresh.push_back(slot);
      into.jobs.push_back({jobs[i].name, jobs[i].work, jobs[i].run});
      into.jobs.back().work.each_array([&](const array_ref& each) { into.has_parameters |= is_parameter(each); });
    }
    next.jobs.first -= into.first, next.jobs.limit -= into.first;
    into.parts.push_back(std::move(next));
  }
  return all;
}
}  // namespace weft::detail::graphs
