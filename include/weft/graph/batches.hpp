// Finds the neighbouring jobs that run as one.
#pragma once

#include <weft/graph/job.hpp>
#include <weft/runtime/elementwise.hpp>
#include <weft/runtime/footprint.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail::graphs {
inline std::optional<elementwise> as_elementwise(const errand& work) {
  if (!work.extras.empty()) return std::nullopt;
  if (work.kernel) return detail::as_elementwise(work.kernel->work);
  return work.pipeline ? detail::as_elementwise(*work.pipeline) : std::nullopt;
}

/// The jobs from `first` to below `limit`.
struct batch {
  std::size_t first, limit;
  bool is_elementwise;
  std::vector<const void*> unstored = {};  ///< the transients that are of use only inside it, by address

  [[nodiscard]] bool has(std::size_t job) const { return job >= first && job < limit; }
};

/// Whether the jobs from `first` need wait for nothing more if `next` runs with them.
inline bool delays_none(std::span<const job> jobs, std::size_t first, std::size_t next) {
  for (std::size_t before = 0; before < first; ++before)
    if (jobs[next].follows(before) && !jobs[first].follows(before)) return false;
  return true;
}

/// Whether row i of one needs no row of the other but its own.
inline bool agree(const elementwise& a, const elementwise& b) {
  for (const elementwise::operand& x : a.operands)
    for (const elementwise::operand& y : b.operands)
      if (x.type != nullptr && y.type != nullptr && (x.written || y.written) && overlap(*x.array, *y.array) &&
          !(x.is_own && y.is_own && x.array->data == y.array->data && x.array->backing == y.array->backing &&
            *x.type == *y.type))
        return false;
  return a.rows == b.rows;
}

/// A pipeline can stream through a device that is too small for its arrays, and a kernel that is made from it cannot.
inline bool may_become_kernel(std::span<const job> jobs, accelerator& device) {
  touches arrays;
  for (const job& each : jobs)
    for (const use& how : each.uses())
      if (!is_transient(*how.array)) arrays.read(*how.array, false);
  std::uint64_t bytes = 0;
  for (const touch& each : arrays.all) {
    if (each.bytes > device.facts().largest_allocation) return false;
    bytes += each.bytes;
  }
  return bytes <= std::min(device.facts().memory_bytes, device.own_driver()->memory.statistics().limit) / 4 * 3;
}

/// A transient needs no memory of its own if one batch has all its uses, each of the same elements by their own rows.
inline void find_unstored(batch& own, std::span<const elementwise> members, const transient& candidate, bool on_cpu) {
  if (candidate.users.empty() || !own.has(candidate.users.front()) || !own.has(candidate.users.back())) return;
  const void* start = nullptr;
  for (const elementwise& member : members)
    for (const elementwise::operand& each : member.operands) {
      if (each.type == nullptr || each.array->backing != candidate.array.backing) continue;
      if (!each.is_own || !(on_cpu || each.type->is_scalar()) || (start != nullptr && start != each.array->data))
        return;
      start = each.array->data;
    }
  if (start != nullptr) own.unstored.push_back(start);
}

/// Every job has its device by now.
inline std::vector<batch> batches_of(std::span<const job> jobs, std::span<const transient> transients) {
  constexpr std::size_t most_operands = 96;  // with their sizes, they stay within the parameters that OpenCL guarantees
  std::vector<batch> all;
  for (std::size_t first = 0; first < jobs.size(); first = all.back().limit) {
    const venue where = jobs[first].work.where();
    const bool on_cpu = where == venue{venue::cpu};
    std::vector<elementwise> members;
    std::size_t operands = 0;
    for (std::size_t next = first; next < jobs.size() && (on_cpu || where.what == venue::compute); ++next) {
      const std::optional<elementwise> found =
          jobs[next].work.where() == where ? as_elementwise(jobs[next].work) : std::nullopt;
      if (!found || !delays_none(jobs, first, next) ||
          (!on_cpu && (operands += found->operands.size()) > most_operands))
        break;
      const auto suits = [&](const elementwise& other) {
        return agree(other, *found) && (on_cpu || other.mode() == found->mode());
      };
      if (!std::all_of(members.begin(), members.end(), suits)) break;
      if (!on_cpu && !may_become_kernel(jobs.subspan(first, next + 1 - first), *where.device)) break;
      members.push_back(*found);
    }
    // Alone, a job is worth rewriting only to make a launch of a pipeline.
    const bool is_elementwise = members.size() > 1 || (members.size() == 1 && !on_cpu && jobs[first].work.pipeline);
    batch& made = all.emplace_back(batch{first, first + std::max<std::size_t>(members.size(), 1), is_elementwise});
    for (std::size_t i = 0; members.size() > 1 && i < transients.size(); ++i)
      find_unstored(made, members, transients[i], on_cpu);
  }
  return all;
}
}  // namespace weft::detail::graphs
