// A graph's jobs and transients, and the order that follows from what each job reads and writes.
#pragma once

#include <weft/queue/errand.hpp>

#include <atomic>
#include <string>
#include <vector>

namespace weft::detail::graphs {
struct job {
  std::string name;
  errand work;
  callback<void(const errand&)> run;
  std::vector<bool> ancestors = {};  ///< by job: all that it must follow

  [[nodiscard]] std::vector<use> uses() const {
    std::vector<use> all;
    work.add_uses(all);
    return all;
  }

  [[nodiscard]] bool follows(std::size_t other) const { return other < ancestors.size() && ancestors[other]; }
};

inline bool is_transient(const array_ref& array) {
  return array.backing != nullptr && array.backing->serves_as == storage::role::transient;
}

/// Its address is one that no memory has, so that the checks for overlap hold.
WEFT_SHARED inline array_ref new_transient(std::size_t count, unsigned element_size) {
  constexpr std::uintptr_t first = std::uintptr_t{1} << 63, most_bytes = std::uintptr_t{1} << 46;
  static std::atomic<std::uintptr_t> taken = 0;
  if (count > most_bytes / element_size)
    fail("out of memory for a transient of ", count, " elements of ", element_size, " bytes");
  if (count == 0) return borrowed_array(nullptr, 0, element_size);
  const std::size_t bytes = count * element_size;
  const std::uintptr_t address = first + taken.fetch_add(bytes) % (first / 2);
  return array_over_storage(element_size, bytes,
                            reinterpret_cast<void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

inline bool conflict(const use& a, const use& b) {
  const bool meet = a.array->backing != nullptr || b.array->backing != nullptr ? a.array->backing == b.array->backing
                                                                               : overlap(*a.array, *b.array);
  return meet && (a.writes || b.writes);
}

/// Whether a job looks at an array before it stores to it. A host job that may write is given the benefit of the doubt.
inline bool reads_first(const errand& work, const use& how) {
  if (!how.writes || !work.kernel) return !how.writes;
  const launch& kernel = work.kernel->work;
  const ir::table_view code = kernel.what->source.code;
  for (const ir::instruction& each : code) {
    if (each.op != opcode::fetch && each.op != opcode::put && each.op != opcode::atomic) continue;
    const ir::instruction& array = code[code[each.operands[0]].operands[0]];
    if (array.op == opcode::output && &kernel.arrays[array.immediate] == how.array)
      return each.op == opcode::fetch ||
             (each.op == opcode::atomic && ir::atomic_form::of(each).what != ir::update::store);
  }
  return false;
}

struct transient {
  array_ref array;
  std::vector<std::size_t> users = {};  ///< in order
  std::vector<array_ref> written = {};

  [[nodiscard]] bool has_any_of(const array_ref& part) const {
    return std::any_of(written.begin(), written.end(), [&](const array_ref& each) { return overlap(each, part); });
  }
};

/// What the user has said.
class outline {
 public:
  std::vector<job> jobs;
  std::vector<transient> transients;
  std::vector<std::pair<std::size_t, std::size_t>> edges;  ///< those that no others imply

  /// Throws, with nothing changed, if the job could never run.
  void add(job next) {
    const std::vector<use> uses = next.uses();
    next.work.each_array([&](const array_ref& each) {
      if (is_transient(each) && find(each) == nullptr)
        fail("the job ", next.name, " uses a transient of another graph");
    });
    for (const use& each : uses)
      if (const transient* const own = find(*each.array);
          own != nullptr && !own->has_any_of(*each.array) && reads_first(next.work, each))
        fail("the job ", next.name, " reads transient ", own - transients.data() + 1, " where no job before it writes");

    const std::size_t position = jobs.size();
    next.ancestors.resize(position);
    for (std::size_t before = position; before-- > 0;) {
      if (next.ancestors[before] || !any_conflict(uses, jobs[before].uses())) continue;
      edges.emplace_back(before, position);
      next.ancestors[before] = true;
      for (std::size_t i = 0; i < before; ++i) next.ancestors[i] = next.ancestors[i] || jobs[before].ancestors[i];
    }
    for (const use& each : uses) {
      transient* const own = find(*each.array);
      if (own != nullptr && (own->users.empty() || own->users.back() != position)) own->users.push_back(position);
      if (own != nullptr && each.writes) own->written.push_back(*each.array);
    }
    jobs.push_back(std::move(next));
  }

 private:
  transient* find(const array_ref& array) {
    for (std::size_t i = transients.size(); is_transient(array) && i-- > 0;)
      if (transients[i].array.backing == array.backing) return &transients[i];
    return nullptr;
  }

  static bool any_conflict(const std::vector<use>& ours, const std::vector<use>& theirs) {
    for (const use& a : ours)
      for (const use& b : theirs)
        if (conflict(a, b)) return true;
    return false;
  }
};
}  // namespace weft::detail::graphs
