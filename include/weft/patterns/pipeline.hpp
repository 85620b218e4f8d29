// Picks the kernels for a pipeline's table, and the size of each launch.
#pragma once

#include <weft/ir/passes/counting.hpp>
#include <weft/patterns/compact.hpp>
#include <weft/patterns/sweep.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace weft::detail::patterns {
/// Threads that take a row each come in large groups, so that a launch still has many rows.
constexpr machine suited_to(ir::table_view code, machine target) {
  if (takes_single_rows(code, target)) target.group_size = std::max(target.group_size, 256U);
  return target;
}

/// One sweep; or, for a filter, a sweep that counts and then a compaction.
inline std::vector<ir::kernel> kernels_for(ir::table_view code, const std::string& name, ir::precision mode,
                                           const machine& device) {
  const machine target = suited_to(code, device);
  if (!ir::filters(code)) return {sweep(code, "weft_" + name, mode, target, target.is_processor())};
  // The two must agree on every row, and a compiler that may fuse need not fuse alike in both.
  return {sweep(ir::counting(code), "weft_" + name + "_count", ir::precision::exact, target, true),
          compact(code, "weft_" + name, ir::precision::exact, target)};
}

/// One launch of each kernel of a pipeline.
struct slice {
  std::uint64_t first_row = 0;
  std::uint32_t rows = 0;
  std::uint32_t groups = 0;
  std::uint32_t group_rows = 0;  ///< a multiple of every kernel's tile
};

/// The most groups in a launch. A GPU gets enough to fill each unit with 2048 threads, a CPU enough to even its load.
constexpr std::uint32_t most_groups(const machine& target, unsigned compute_units) {
  return compute_units * (target.is_processor() ? 32 : 8);
}

/// The launch that follows `done` of `rows` rows. For a search that may end early, launches start small and grow, so
/// that the work is in proportion to the rows before the answer and no kernel has to poll.
constexpr slice next_slice(ir::table_view code, const machine& device, unsigned compute_units, std::uint64_t done,
                           std::uint64_t rows) {
  const machine target = suited_to(code, device);
  const bool single = takes_single_rows(code, target);
  const std::uint64_t groups = most_groups(device, compute_units);
  const std::uint64_t any_tile = std::uint64_t{single ? 1U : 16U} * target.group_size;
  std::uint64_t most = std::min(std::uint64_t{1} << 30,
                                std::bit_floor(groups * free_tiling(code, target).tile_rows() * most_tiles_per_thread));
  if (single) {
    most = groups * any_tile;
  } else if (target.limits_loops && ir::filters(code)) {
    const tiling tiles = ordered_tiling(code, target);  // a loop stores each output's part of a tile
    const std::uint64_t trips = 1 + ir::count_of(code, opcode::store) * (tiles.run + 1);
    most = std::min(most, groups * tiles.tile_rows() * std::bit_floor(loop_budget / 2 / trips));
  }
  if (ir::halting_position(code) != ir::fault_position)
    most = std::min(most, std::max(std::uint64_t{1} << 20, 3 * done));
  const std::uint64_t count = std::min(most, rows - done);
  const std::uint64_t group_rows = ((count - 1) / (groups * any_tile) + 1) * any_tile;
  return {done, static_cast<std::uint32_t>(count), static_cast<std::uint32_t>((count - 1) / group_rows + 1),
          static_cast<std::uint32_t>(group_rows)};
}
}  // namespace weft::detail::patterns
