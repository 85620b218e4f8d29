// Copies a pipeline's table into a kernel, once for each row that a thread takes.
#pragma once

#include <weft/ir/kernel.hpp>
#include <weft/ir/loops.hpp>
#include <weft/ir/passes/combining.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/rules/conversion.hpp>
#include <weft/ir/statements.hpp>
#include <weft/patterns/machine.hpp>
#include <weft/patterns/philox.hpp>

#include <map>
#include <vector>

namespace weft::detail::patterns {
using ir::value;

/// The value in the kernel of each instruction of the pipeline, on one row.
using row = std::vector<value>;

/// A kernel under construction. A launch takes fewer than 2^31 rows, which it counts from `first_row` in 32 bits.
class row_kernel {
 public:
  row_kernel(ir::table_view source, tiling tiles) : source_(source), tiles_(tiles), uniforms_(source.size()) {
    // OpenCL guarantees only 1024 bytes of parameters, so many scalars come in an array instead.
    const bool scalars_in_array = ir::count_of(source, opcode::argument) > 64;
    for (std::size_t i = 0; i < source.size(); ++i) {
      const ir::instruction& each = source[i];
      if (each.op == opcode::column || each.op == opcode::gather) {
        uniforms_[i] = into.leaf(opcode::input, each.type, each.immediate);
      } else if (each.op == opcode::store) {
        uniforms_[i] = into.leaf(opcode::output, each.type, each.immediate);
      } else if (each.op == opcode::argument && scalars_in_array) {
        const value words = extra(opcode::input, scalar::u64, ir::extra::scalars);
        uniforms_[i] = from_word(each.type, ir::load(words, into.constant(scalar::u32, each.immediate)));
      } else if (each.varies == ir::variation::uniform) {
        uniforms_[i] = ir::replay(into, each, uniforms_.data());
      }
    }
  }

  ir::recorder into;
  const value thread = into.leaf(opcode::thread_index, scalar::u32);
  const value group = into.leaf(opcode::group_index, scalar::u32);
  const value first_row = extra(opcode::argument, scalar::u64, ir::extra::first_row);
  const value rows = extra(opcode::argument, scalar::u32, ir::extra::rows);
  const value groups = extra(opcode::argument, scalar::u32, ir::extra::groups);
  const value group_rows = extra(opcode::argument, scalar::u32, ir::extra::group_rows);

  value extra(opcode op, scalar type, ir::extra which) { return into.leaf(op, type, static_cast<bits>(which)); }
  value number(std::uint32_t constant) { return into.constant(constant); }

  [[nodiscard]] ir::table_view source() const { return source_; }
  [[nodiscard]] const tiling& tiles() const { return tiles_; }
  /// The value of a uniform instruction, or the array of a store.
  [[nodiscard]] value uniform(std::size_t index) const { return uniforms_[index]; }

  /// Calls `whole` with the first row of each of this group's whole tiles. Groups take turns with the tiles, unless
  /// each has a `contiguous` range of `group_rows`. The last group calls `rest` once for each `group_size` rows left.
  void each_tile(bool contiguous, std::invocable<value> auto whole, std::invocable<value> auto rest) {
    const unsigned tile = tiles_.tile_rows();
    const bool has_rest = tile != tiles_.group_size;  // else `rest` does it all, and a row's code is there only once
    const value end = has_rest ? rows & ~(tile - 1) : rows;
    const auto body = [&](value first) { has_rest ? whole(first) : rest(first); };
    if (contiguous) ir::loop(group * group_rows, ir::lesser((group + 1) * group_rows, end), tile, body);
    else ir::loop(group * tile, end, groups * tile, body);
    if (has_rest) ir::loop(ir::select(group + 1 == groups, end, rows), rows, tiles_.group_size, rest);
  }

  /// Evaluates `count` neighbouring rows from `offset`, a multiple of `count`.
  std::vector<row> evaluate(value offset, unsigned count) {
    std::vector<row> out(count, uniforms_);
    const value index = first_row + ir::convert(scalar::u64, offset);
    for (std::size_t i = 0; i < source_.size(); ++i) {
      if (source_[i].op != opcode::column) continue;
      const unsigned lanes = lanes_of(source_[i].type, count);
      for (unsigned first = 0; first < count; first += lanes) {
        const value wide = lanes == 1
                               ? ir::load(uniforms_[i], index + first)
                               : into.emit(opcode::load_wide, source_[i].type, uniforms_[i], index + first, {}, lanes);
        for (unsigned k = 0; k < lanes; ++k)
          out[first + k][i] = lanes == 1 ? wide : into.emit(opcode::lane, wide.type, wide, {}, {}, k);
      }
    }
    for (std::size_t i = 0; i < source_.size(); ++i) {
      if (source_[i].op != opcode::philox) continue;
      const auto [start, seed, stream] = source_[i].operands;
      const auto words =
          philox_run(source_[i].type, index + uniforms_[start], uniforms_[seed], uniforms_[stream], count);
      for (unsigned k = 0; k < count; ++k) out[k][i] = words[k];
    }
    const std::vector<bits> open = ir::open_levels(source_);
    for (unsigned k = 0; k < count; ++k)
      for (std::size_t i = 0; i < source_.size(); ++i) {
        const ir::instruction& each = source_[i];
        const category kind = kind_of(each.op);
        if (each.op == opcode::row) out[k][i] = ir::convert(each.type, index) + k;
        else if (each.varies == ir::variation::row && kind != category::leaf && kind < category::aggregate &&
                 open[i] == 0)
          step(i, out[k]);
      }
    return out;
  }

  /// Stores neighbouring rows from `offset` by the `store` at `index`.
  void store(std::size_t index, value offset, const std::vector<row>& values) {
    const ir::instruction& each = source_[index];
    const value place = first_row + ir::convert(scalar::u64, offset);
    const unsigned lanes = lanes_of(each.type, static_cast<unsigned>(values.size()));
    for (unsigned first = 0; first < values.size(); first += lanes) {
      if (lanes == 1) {
        ir::write(uniforms_[index], place + first, values[first][each.operands[0]]);
        continue;
      }
      const value wide = into.leaf(opcode::wide, each.type, lanes);
      for (unsigned k = 0; k < lanes; ++k)
        into.emit(opcode::set_lane, each.type, wide, values[first + k][each.operands[0]], {}, k);
      into.emit(opcode::write_wide, each.type, uniforms_[index], place + first, wide, lanes);
    }
  }

  /// Applies the combining function of `fold`, and notes in `trapped` if it faults.
  value combine(const ir::instruction& fold, value a, value b, const ir::variable& trapped) {
    row values = uniforms_;
    for (const ir::id i : ir::combining_steps(source_, fold.operands[1])) {
      const ir::instruction& each = source_[i];
      if (each.op == opcode::parameter) {
        values[i] = each.immediate == 0 ? a : b;
      } else if (each.op == opcode::trap) {
        values[i] = values[each.operands[0]];
        trapped.set(trapped.get() | values[each.operands[1]]);
      } else {
        step(i, values);
      }
    }
    return values[fold.operands[1]];
  }

  ir::kernel finish(std::string name, ir::precision mode, const machine& target) {
    if (takes_single_rows(source_, target))
      into.emit(ir::loop_check(extra(opcode::output, scalar::u32, ir::extra::faults).index));
    return ir::with_precision_kept({std::move(name), ir::prune(into.code()), tiles_.group_size, mode});
  }

 private:
  [[nodiscard]] unsigned lanes_of(scalar type, unsigned count) const {
    return tiles_.group_size == 1 ? count : std::min({count, tiles_.most_lanes, widest_access / size_of(type)});
  }

  void step(std::size_t i, row& values) {
    const ir::instruction& each = source_[i];
    if (each.op == opcode::iterate) iterate(static_cast<ir::id>(i), values);
    else if (each.op == opcode::gather) values[i] = ir::load(uniforms_[i], values[each.operands[0]]);
    else if (each.op != opcode::outcome && each.op != opcode::philox) values[i] = ir::replay(into, each, values.data());
  }

  void iterate(ir::id loop, row& values) {
    std::map<bits, ir::variable> state;
    const std::vector<ir::id> carries = ir::carries_of(source_, loop);
    for (const ir::id i : carries) state.emplace(source_[i].immediate, values[source_[i].operands[0]]);
    const value trips = values[source_[loop].operands[0]];
    ir::loop(ir::constant_like(trips, 0), trips, 1, [&](value trip) {
      for (const ir::id i : ir::body_of(source_, loop)) {
        const ir::instruction& each = source_[i];
        if (each.op == opcode::trip) values[i] = trip;
        else if (each.op == opcode::running) values[i] = into.constant(true);
        else if (each.op == opcode::carried) values[i] = state.at(each.immediate).get();
        else step(i, values);
      }
      for (const ir::id i : carries) state.at(source_[i].immediate).set(values[source_[i].operands[1]]);
    });
    for (const ir::id i : ir::outcomes_of(source_, loop)) values[i] = state.at(source_[i].immediate).get();
  }

  ir::table_view source_;
  tiling tiles_;
  row uniforms_;
};
}  // namespace weft::detail::patterns
