// Decides how a table becomes a loop: how many rows a step takes, and how many one call.
#pragma once

#include <weft/core/philox.hpp>
#include <weft/cpu/lanes.hpp>
#include <weft/cpu/seating.hpp>
#include <weft/ir/passes/precision.hpp>

#include <bit>

namespace weft::detail::cpu {
/// A float sum adds row r to lane r % lanes, whatever the vector width, and so has the same bits on every target.
inline constexpr std::size_t sum_lane_bytes = 128;

/// The lanes of a float sum move into a second level after this many additions each, which bounds the rounding error.
inline constexpr std::size_t sum_depth = 32;

/// Every step's row count divides this.
inline constexpr std::size_t widest_step = 128;

/// The bytes in a vector of the widest target, whose steps those of the others divide.
inline constexpr std::size_t widest_vector = 64;

/// About how many vector instructions an operation takes. A loop is taken to be long.
constexpr std::size_t weight_of(const ir::instruction& each) {
  if (each.op == opcode::iterate) return 512;
  if (each.op == opcode::philox) return 50;
  if (kind_of(each.op) == category::routine) return 24;
  if (each.op == opcode::divide) return is_float(each.type) ? 4 : 12;
  if (each.op == opcode::sqrt || each.op == opcode::gather || each.op == opcode::multiply_high) return 4;
  return each.op == opcode::reinterpret ? 0 : 1;
}

/// The rows in a step of a loop, and in each slice of it, which is evaluated on its own.
struct slicing {
  std::size_t step, slice;
};

template <std::size_t Size>
struct shape {
  unsigned lane_size[Size] = {};
  id_list<Size> uniforms, arrays, columns, aggregates, float_sums, stores, results;
  bool computes_uniforms = false;
  bool has_widened = false;
  bool has_loops = false;
  bool only_adds = true;      ///< each aggregate is a sum or a count
  std::size_t row_cost = 1;   ///< bytes of vector work for one row
  std::size_t narrowest = 8;  ///< of what is computed: a column may be widened as it is loaded
  std::size_t widest = 1;
  std::size_t narrowest_float_sum = sum_lane_bytes;
  std::size_t widest_float_sum = 0;

  constexpr shape(const ir::instruction* code, bool is_routine, bool may_widen = true) {
    const lane_sizes<Size> sizes(code, is_routine, may_widen);
    has_widened = sizes.has_widened;
    for (ir::id i = 0; i < Size; ++i) {
      const ir::instruction& each = code[i];
      const category kind = kind_of(each.op);
      lane_size[i] = sizes.of[i];
      if (is_scalar(each, is_routine)) {
        if (each.op != opcode::constant) uniforms.add(i);
        computes_uniforms = computes_uniforms || kind == category::primitive;
        continue;
      }
      if (each.op == opcode::column || each.op == opcode::gather) arrays.add(i);
      if (each.op == opcode::column) columns.add(i);
      if (each.op == opcode::iterate) has_loops = true;
      if (each.op == opcode::store) stores.add(i);
      if (each.op == opcode::result) results.add(i);
      if (kind == category::aggregate) aggregates.add(i);
      if (each.op == opcode::fold || each.op == opcode::search) only_adds = false;
      const std::size_t size = lane_size[i];
      if (each.op == opcode::result || size == 0) continue;
      row_cost += size * weight_of(each);
      if (size < narrowest && each.op != opcode::column) narrowest = size;
      if (size > widest) widest = size;
      if (each.op == opcode::sum && is_float(each.type)) {
        float_sums.add(i);
        if (size < narrowest_float_sum) narrowest_float_sum = size;
        if (size > widest_float_sum) widest_float_sum = size;
      }
    }
  }

  /// Whether the work on a row dwarfs a loop's own tests, so that one loop can serve for whole and ragged ranges.
  [[nodiscard]] constexpr bool heavy() const { return row_cost > 32 * widest; }

  /// The rows in a step of the loop that takes any number of rows. Its code is kept small, except where it does all
  /// of a heavy table's work: Black-Scholes took 1.4 times as long with one vector as with four, and 1.1 with two.
  [[nodiscard]] constexpr std::size_t ragged_step(std::size_t vector_bytes, bool tuned) const {
    const std::size_t rows = vector_bytes / widest * (!tuned || !heavy() ? 1 : row_cost > 256 * widest ? 2 : 4);
    return rows < 4 ? 4 : rows < 64 ? rows : 64;
  }

  /// The rows in a step of the loop that takes whole steps. Four vectors hide an addition's latency; up to eight let
  /// narrow values fill a vector and a float sum stay in registers.
  [[nodiscard]] constexpr std::size_t whole_step(std::size_t vector_bytes) const {
    const std::size_t vector = vector_bytes / widest;
    std::size_t rows = (row_cost > 16 * widest ? 2 : 4) * vector;
    const bool room = !heavy();
    while (room && rows < 8 * vector &&
           (rows * narrowest < vector_bytes || rows * narrowest_float_sum < sum_lane_bytes))
      rows *= 2;
    return rows < widest_step ? rows : widest_step;
  }

  /// How a step of the loop that takes whole steps is cut up. With AVX2, a light float sum takes one vector through all
  /// of its operations before the next: that spills nothing, and spreads the work evenly over the ports. A light
  /// reduction of one column also takes two steps as one. On a Zen 3, each gained from 5 to 10%.
  [[nodiscard]] constexpr slicing whole_slices(std::size_t vector_bytes) const {
    const std::size_t step = whole_step(vector_bytes), filled = vector_bytes / narrowest;
    if (vector_bytes != 32 || stores.size > 0 || row_cost > 16 * widest) return {step, step};
    const bool is_cut = only_adds && float_sums.size > 0 && filled < step;
    const bool is_doubled = columns.size == 1 && 2 * step <= whole_step(widest_vector);
    return {is_doubled ? 2 * step : step, is_cut ? filled : step};
  }

  /// The rows after which the float sums move to their second level; 0 if there are none.
  [[nodiscard]] constexpr std::size_t block_rows() const {
    return widest_float_sum == 0 ? 0 : sum_depth * sum_lane_bytes / widest_float_sum;
  }

  /// The rows that one call of the loop takes at most, as a power of two. It depends on the table alone, because it
  /// fixes the order of a float sum. At most 2^16 rows cannot overflow the narrow counters; at most 64 KiB of floats
  /// keep a sum within its error bound; 2 MiB of work take a few microseconds, which threads can share evenly.
  [[nodiscard]] constexpr std::size_t chunk_rows() const {
    const std::size_t most = widest_float_sum == 0 ? 65536 : 65536 / widest_float_sum;
    const std::size_t even = std::bit_floor((std::size_t{2} << 20) / row_cost);
    return even > most ? most : even < 1024 ? 1024 : even;
  }
};

/// A frozen table with all that the loop needs to know about it.
template <class Table, bool Fuses, bool IsRoutine = false, bool MayWiden = true>
struct compiled : Table {
  static constexpr bool fuses = Fuses;
  static constexpr bool is_routine = IsRoutine;
  static constexpr shape<Table::size> form{Table::at, IsRoutine, MayWiden};

  template <std::size_t Root = Table::size>
  static constexpr auto steps = steps_to<Table::size>(Table::at, Root, IsRoutine);
  template <std::size_t Root>
  static constexpr seating<Table::size> seats{Table::at, form.lane_size, steps<Root>};

  /// What a loop evaluates on every row. It adds the float sums itself, afterwards, and an `iterate` runs its own body.
  static constexpr auto row_steps = [] {
    const std::vector<bits> open = ir::open_levels(Table::view.first(form.has_loops ? Table::size : 0));
    id_list<Table::size> kept;
    for (std::size_t i = 0; i < steps<Table::size>.size; ++i) {
      const ir::id step = steps<Table::size>.at[i];
      const bool is_float_sum = Table::at[step].op == opcode::sum && is_float(Table::at[step].type);
      if (!is_float_sum && (!form.has_loops || open[step] == 0)) kept.add(step);
    }
    return kept;
  }();

  static constexpr auto uniforms = form.uniforms;
  static constexpr auto arrays = form.arrays;
  static constexpr auto columns = form.columns;
  static constexpr auto aggregates = form.aggregates;
  static constexpr auto float_sums = form.float_sums;
  static constexpr auto stores = form.stores;
  static constexpr auto results = form.results;
};
}  // namespace weft::detail::cpu
