// Gives a graph's jobs their devices, and its transients their memory.
#pragma once

#include <weft/graph/batches.hpp>

#include <vector>

namespace weft::detail::graphs {
/// A job that is left to weft is placed as if each transient were where the job that wrote it ran.
inline std::vector<job> placed(std::vector<job> jobs) {
  std::vector<const storage*> on_host;
  for (job& each : jobs) {
    errand sample = each.work;
    sample.each_array([&](array_ref& array) {
      if (std::find(on_host.begin(), on_host.end(), array.backing) != on_host.end()) array.backing = nullptr;
    });
    decide(sample);
    if (!sample.is_host_job()) each.work.move_to(sample.place());
    for (const use& how : each.uses()) {
      if (!how.writes || !is_transient(*how.array)) continue;
      std::erase(on_host, how.array->backing);
      if (each.work.where().what != venue::compute) on_host.push_back(how.array->backing);
    }
  }
  return jobs;
}

/// Transients share a slot if all the jobs of one come before the first job of the next, whatever else runs at once.
class slots {
 public:
  static constexpr std::size_t none = SIZE_MAX;

  slots(std::span<const job> jobs, std::span<const batch> batches, std::span<const transient> transients)
      : of(transients.size(), none) {
    std::vector<const transient*> holders;
    for (const batch& next : batches)
      for (std::size_t t = 0; t < transients.size(); ++t) {
        const transient& own = transients[t];
        if (own.users.empty() || !next.has(own.users[0]) || is_unstored(own, next)) continue;
        const auto has_ended = [&](std::size_t user) {
          for (std::size_t member = next.first; user < next.first && member < next.limit; ++member)
            if (jobs[member].follows(user)) return true;
          return false;
        };
        for (std::size_t slot = 0; slot < holders.size(); ++slot)
          if (std::all_of(holders[slot]->users.begin(), holders[slot]->users.end(), has_ended) &&
              (of[t] == none || fits_better(bytes[slot], bytes[of[t]], own.array.bytes())))
            of[t] = slot;
        if (of[t] == none) of[t] = holders.size(), holders.push_back(nullptr), bytes.push_back(0);
        holders[of[t]] = &own;
        bytes[of[t]] = std::max(bytes[of[t]], own.array.bytes());
      }
  }

  std::vector<std::size_t> of;     ///< by transient
  std::vector<std::size_t> bytes;  ///< by slot

 private:
  static bool is_unstored(const transient& own, const batch& in) {
    return std::any_of(in.unstored.begin(), in.unstored.end(),
                       [&](const void* start) { return overlap(own.array, borrowed_array(start, 1, 1)); });
  }

  /// The smallest that is large enough, or else the largest.
  static bool fits_better(std::size_t size, std::size_t other, std::size_t wanted) {
    return size >= wanted ? other < wanted || size < other : size > other;
  }
};
}  // namespace weft::detail::graphs
