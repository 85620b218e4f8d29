// What the interpreter of kernels found, as plain data. Threads count along x first, over the whole grid.
#pragma once

#include <weft/check/overflow.hpp>
#include <weft/check/shadow.hpp>
#include <weft/ir/launch.hpp>

#include <vector>

namespace weft::detail::check {
/// `offset` bytes into the array that an instruction declares.
struct location {
  ir::id array = 0;
  bits offset = 0;
};

struct race {
  location where;
  access earlier, later;
};

/// The case of something that the lowest thread met, and how many cases there were.
template <class Case>
struct repeated {
  bits sort = 0;  ///< what tells it from other things
  bits thread = 0;
  Case what;
  std::uint64_t count = 1;
};

template <class Case>
void tally(std::vector<repeated<Case>>& all, bits sort, bits thread, const Case& what) {
  for (repeated<Case>& each : all) {
    if (each.sort != sort) continue;
    if (thread < each.thread) each = {sort, thread, what, each.count};
    ++each.count;
    return;
  }
  all.push_back({sort, thread, what});
}

inline void tally(std::vector<repeated<overflow>>& all, bits thread, const overflow& what) {
  tally(all, to_bits(what.op) << 8 | to_bits(what.type), thread, what);
}

struct findings {
  std::vector<repeated<race>> races;
  std::vector<repeated<location>> unset_reads;
  std::vector<repeated<ir::thread_fault>> faults;
  std::vector<repeated<overflow>> overflows;
  bits endless_thread = ir::no_row;  ///< the one whose loop made the interpreter give up

  [[nodiscard]] ir::thread_fault lowest_fault() const {
    ir::thread_fault lowest;
    for (const auto& each : faults)
      if (each.thread < lowest.thread) lowest = each.what;
    return lowest;
  }
};
}  // namespace weft::detail::check
