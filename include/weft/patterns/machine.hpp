// What the patterns need to know of a device, and how they divide rows among its threads.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/ir/table.hpp>

#include <algorithm>
#include <bit>

namespace weft::detail::patterns {
struct machine {
  /// A power of two. It is 1 on a CPU, where a thread should stream through a long run of rows by itself.
  unsigned group_size = 256;
  /// The threads that can shuffle values among themselves; 0 if none can.
  unsigned warp_size = 0;
  /// Whether it has an atomic addition, load and store of floats.
  bool has_float_atomics = false;
  /// Whether it may be PoCL, whose version 3.1 miscompiles some loops that have a barrier and do not end in one.
  bool needs_closing_barriers = false;
  /// Whether its vectors have at most four lanes, and an array that it declares has one type.
  bool is_shader = false;
  /// Whether it is lavapipe, which silently ends every loop once a thread has made `loop_budget` iterations in all.
  bool limits_loops = false;

  [[nodiscard]] constexpr bool is_processor() const { return group_size == 1 || limits_loops; }

  static constexpr machine of(dialect language) {
    if (language >= dialect::vulkan) return {.is_shader = true};
    return language == dialect::cuda ? machine{.warp_size = 32, .has_float_atomics = true}
                                     : machine{.needs_closing_barriers = true};
  }
};

/// lavapipe's 65,535, less some for the loops that come once. A loop of n trips counts n + 1, even in a branch that is
/// not taken, and neighbouring threads count as one.
inline constexpr unsigned loop_budget = 65'000;

/// Whether each thread takes one row, so that a fold has all of the budget and is checked against it.
constexpr bool takes_single_rows(ir::table_view code, const machine& target) {
  return target.limits_loops && ir::contains(code, opcode::iterate);
}

/// A group takes a tile of rows at a time, in which each thread has `batches` runs of `run` neighbouring rows.
struct tiling {
  unsigned group_size = 1;
  unsigned run = 1;
  unsigned batches = 1;
  unsigned most_lanes = 16;  ///< of one access

  [[nodiscard]] constexpr unsigned tile_rows() const { return group_size * run * batches; }
};

/// The most bytes that a GPU thread loads or stores in one instruction.
inline constexpr unsigned widest_access = 16;

/// The most rows of a tile that one thread takes. The code for a row is repeated for each, so long code gets fewer.
/// lavapipe inlines every function, with the software for each `fma`, and gains nothing from more than one wide access.
constexpr unsigned rows_per_thread(ir::table_view code, const machine& target) {
  if (target.limits_loops)
    return ir::contains(code, opcode::iterate) || ir::contains(code, category::routine) ||
                   ir::contains(code, opcode::fma)
               ? 1
               : 4;
  std::size_t length = 0;
  for (const ir::instruction& each : code)
    if (each.varies == ir::variation::row)
      length += each.op == opcode::iterate                                           ? 256U
                : kind_of(each.op) == category::routine || each.op == opcode::philox ? 24U
                                                                                     : 1U;
  return length <= 32 ? 16 : length <= 64 ? 8 : length <= 256 ? 4 : 2;
}

/// For work whose order is free: on a GPU, neighbouring threads make neighbouring accesses of the widest kind.
constexpr tiling free_tiling(ir::table_view code, const machine& target) {
  unsigned widest = 1;
  for (const ir::instruction& each : code)
    if (each.op == opcode::column || each.op == opcode::store) widest = std::max(widest, size_of(each.type));
  const unsigned rows = rows_per_thread(code, target);
  const unsigned run = std::min(rows, target.group_size == 1 ? 8 : widest_access / widest);
  return {target.group_size, run, std::min(rows / run, 4U), target.is_shader ? 4 : widest_access};
}

/// For work that keeps order: a thread's rows are all neighbours. With eight of them, the staging areas for all four
/// element sizes fit the 32 KiB of shared memory that OpenCL guarantees.
constexpr tiling ordered_tiling(ir::table_view code, const machine& target) {
  return {target.group_size, std::min(rows_per_thread(code, target), 8U), 1, target.is_shader ? 4 : widest_access};
}
}  // namespace weft::detail::patterns
