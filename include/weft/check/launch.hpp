// Interprets a launch. It is the reference for the back ends, and the finder of races.
//
// It gives threads no more freedom than every device does. They run in order, one group at a time, and none goes past
// a loop that polls until the others of its group have left it, as on vector lanes. So a wait that some device would
// never end does not end here either.
#pragma once

#include <weft/check/thread.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace weft::detail::check::inline WEFT_BUILD {
class launch_interpreter : public surroundings {
 public:
  /// `recorded` has its checks. The frame has a group, which need not divide the grid along x.
  launch_interpreter(ir::table_view recorded, const ir::launch_frame& given)
      : surroundings{recorded, given}, views_(std::size_t{given.group[0]} * given.group[1] * given.group[2]) {
    threads_.reserve(views_.size());
    for (viewpoint& each : views_) threads_.emplace_back(*this, each);
  }
  launch_interpreter(const launch_interpreter&) = delete;
  launch_interpreter& operator=(const launch_interpreter&) = delete;

  /// Gives up once `while_` loops have gone round `most_iterations` times with no thread getting any further.
  const findings& run(std::uint64_t most_iterations) {
    const ieee_mode mode;
    const ir::extents counts = grouping{frame.grid, frame.group}.counts;
    const bits groups = bits{counts[0]} * counts[1] * counts[2];
    for (bits group = 0; group < groups && found.endless_thread == ir::no_row; ++group) {
      memory.start_group();
      for (std::size_t rank = 0; rank < threads_.size(); ++rank) threads_[rank].start(group * ir::largest_group + rank);
      run_group(most_iterations);
    }
    return found;
  }

 private:
  using enum thread::state;

  /// A fault ends the group where the others would wait for that thread.
  void run_group(std::uint64_t most_iterations) {
    for (std::uint64_t iterations = most_iterations;;) {
      for (thread& each : threads_) {
        if (each.now != ready) continue;
        each.run(iterations);
        if (each.now == endless) found.endless_thread = each.number();
        if (each.now == endless) return;
        if (each.now != at_collective) iterations = most_iterations;
      }
      if (resume_after_spin()) continue;
      if (!std::all_of(threads_.begin(), threads_.end(), [](const thread& each) { return each.now == at_collective; }))
        return;
      meet(code[threads_[0].last_run()]);
      for (thread& each : threads_) each.now = ready;
    }
  }

  /// Lets those go on that have left the earliest loop. False if none was waiting.
  bool resume_after_spin() {
    ir::id earliest = ir::no_id;
    for (const thread& each : threads_)
      if (each.now == after_spin) earliest = std::min(earliest, each.last_run());
    for (thread& each : threads_)
      if (each.now == after_spin && each.last_run() == earliest) each.now = ready;
    return earliest != ir::no_id;
  }

  void meet(const ir::instruction& collective) {
    if (collective.op == opcode::barrier) return memory.order.barrier(views_, own_group);
    for (std::size_t first = 0; first < threads_.size(); first += ir::sub_group_size) {
      const std::size_t count = std::min<std::size_t>(threads_.size() - first, ir::sub_group_size);
      const std::span lanes = std::span(threads_).subspan(first, count);
      if (collective.op == opcode::sub_group_barrier) {
        memory.order.barrier(std::span(views_).subspan(first, count), own_sub_group);
      } else if (collective.op == opcode::shuffle) {
        for (thread& each : lanes) each.give(lanes[each.operand(1)].operand(0));
      } else {
        bits set = 0;
        for (std::size_t lane = 0; lane < count; ++lane) set |= lanes[lane].operand(0) << lane;
        for (thread& each : lanes) each.give(set);
      }
    }
  }

  std::vector<viewpoint> views_;
  std::vector<thread> threads_;
};
}  // namespace weft::detail::check::inline WEFT_BUILD
