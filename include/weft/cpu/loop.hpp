// The CPU back end for one table: the only code that is instantiated for each expression.
#pragma once

#include <weft/core/meaning.hpp>
#include <weft/cpu/schedule.hpp>
#include <weft/cpu/stores.hpp>
#include <weft/cpu/targets.hpp>

#include <array>

namespace weft::detail::cpu::inline WEFT_BUILD {
/// Computes, once for a run, every value that is the same on all rows.
WEFT_OUTLINE inline void compute_uniforms(ir::table_view code, const bits* scalars, bits* values) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    const ir::instruction& each = code[i];
    const auto [a, b, c] = each.operands;
    values[i] = each.op == opcode::argument ? scalars[each.immediate] : each.immediate;
    if (each.varies == ir::variation::uniform && kind_of(each.op) == category::primitive)
      values[i] = meaning(each.op, each.type, code[a].type, values[a], values[b], values[c]);
  }
}

/// Runs a guarded, frozen table, for a caller that holds an `ieee_mode`.
/// If `Fuses`, math functions are the fast ones, and a multiply and an add may fuse.
template <class Table, bool Fuses>
class backend {
  using code = compiled<Table, Fuses>;
  /// AVX-512's masks have one layout for all lane sizes, so it tests a narrow column without widening it.
  using narrow_code = compiled<Table, Fuses, false, !code::form.has_widened>;

 public:
  /// Fills `results`, and gives the rows stored.
  static std::uint64_t run(const ir::frame& frame, bits* results) {
    prepared inputs(frame);
    if constexpr (code::stores.size == 0) {
      schedule(description, inputs.from).run(frame.first, frame.rows - frame.first, nullptr, results);
      return 0;
    } else {
      constexpr bool filters = ir::filters(code::view);
      return run_stores(description, filters, inputs.from, frame, results);
    }
  }

  /// Merges `count` sets of results, of consecutive ranges of rows, into the first.
  static void merge_sets(const ir::frame& frame, bits* sets, std::size_t count) {
    const prepared inputs(frame);
    merge_all(merge, inputs.from, sets, count, description.results);
  }

 private:
  struct prepared {
    bits uniforms[code::form.computes_uniforms ? code::size : 1];
    sources from;

    explicit prepared(const ir::frame& frame) : from{frame.scalars, uniforms, frame.arrays, frame.rows} {
      if constexpr (code::form.computes_uniforms) compute_uniforms(code::view, frame.scalars, uniforms);
    }
  };

  template <ir::id Index>
  WEFT_INLINE static void merge_one([[maybe_unused]] const sources& from, bits* earlier, const bits* later) {
    constexpr ir::id source = code::at[Index].operands[0];
    constexpr ir::instruction aggregate = code::at[source];
    constexpr bits position = code::at[Index].immediate;
    bits& total = earlier[position];
    if constexpr (aggregate.op == opcode::search) {
      if (later[position] < total) total = later[position];
    } else if constexpr (aggregate.op == opcode::fold) {
      using T = native<aggregate.type>;
      T lanes[17];
      for (T& lane : lanes) lane = from_bits<T>(later[position]);
      lanes[0] = from_bits<T>(total);
      total = baseline::fold_lanes<code, source>(from, lanes, 2, earlier);
    } else if constexpr (is_float(aggregate.type)) {
      total = to_bits(from_bits<double>(total) + from_bits<double>(later[position]));
    } else {
      total += later[position];
    }
  }

  static void merge(const sources& from, bits* earlier, const bits* later) {
    [&]<ir::id... Results>(std::integer_sequence<ir::id, Results...>) {
      (merge_one<Results>(from, earlier, later), ...);
    }(ids<code::results>{});
  }

  static constexpr auto output_sizes = [] {
    std::array<unsigned, code::stores.size> sizes{};
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = code::form.lane_size[code::stores.at[i]];
    return sizes;
  }();

 public:
  // Every loop gives the same bits, so the ones that matter least for speed are borrowed instead of compiled.
  static constexpr loop description = [] {
    loop all{{},
             merge,
             ir::result_count(code::view),
             ir::halting_position(code::view),
             narrow_code::form.whole_step(widest_vector),
             code::form.chunk_rows(),
             code::form.row_cost,
             output_sizes};
    all.levels[0] = {baseline::ragged_sweep<code>, baseline::ragged_sweep<code>};
    if constexpr (!WEFT_X86) all.levels[0].whole = baseline::whole_sweep<code>;
#if WEFT_AVX_TARGETS
    static_assert(code::form.whole_slices(avx2::vector_bytes).step <= narrow_code::form.whole_step(widest_vector));
    all.levels[1] = {avx2::ragged_sweep<code>, avx2::ragged_sweep<code>};
    if constexpr (!code::form.heavy()) all.levels[1].whole = avx2::whole_sweep<code>;
    all.levels[2] = {avx512::whole_sweep<narrow_code>, avx2::ragged_sweep<code>};
#endif
    return all;
  }();
};
}  // namespace weft::detail::cpu::inline WEFT_BUILD
