// Bounds the 64-bit integers that a pipeline's table computes from its row numbers and its arguments alone.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/ir/table.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail::ir {
struct bounds {
  int128 least = 0, most = -1;

  [[nodiscard]] constexpr bool are_known() const { return least <= most; }
};

/// By instruction, on the rows from `first` to `last`. What is known for some rows is known for any of them.
constexpr std::vector<bounds> bounds_of(table_view code, std::span<const bits> scalars, std::uint64_t first,
                                        std::uint64_t last) {
  std::vector<bounds> all(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    const instruction& each = code[i];
    if (each.type != scalar::i64 && each.type != scalar::u64) continue;
    const bounds a = all[each.operands[0]], b = all[each.operands[1]];
    if ((arity_of(each.op) > 0 && !a.are_known()) || (arity_of(each.op) > 1 && !b.are_known())) continue;
    const auto exactly = [](bits word) { return bounds{from_bits<std::int64_t>(word), from_bits<std::int64_t>(word)}; };
    bounds own;
    switch (each.op) {
      case opcode::row: own = {first, last}; break;
      case opcode::constant: own = exactly(each.immediate); break;
      case opcode::argument: own = exactly(scalars[each.immediate]); break;
      case opcode::convert:
      case opcode::reinterpret: own = a; break;
      case opcode::add: own = {a.least + b.least, a.most + b.most}; break;
      case opcode::subtract: own = {a.least - b.most, a.most - b.least}; break;
      case opcode::lesser: own = {std::min(a.least, b.least), std::min(a.most, b.most)}; break;
      case opcode::greater: own = {std::max(a.least, b.least), std::max(a.most, b.most)}; break;
      case opcode::multiply:
        if (a.least >= 0 && b.least >= 0) own = {a.least * b.least, a.most * b.most};
        break;
      case opcode::shift_left:
        if (a.least >= 0 && b.least >= 0 && b.most < 63) own = {a.least << b.least, a.most << b.most};
        break;
      case opcode::shift_right:
        if (a.least >= 0 && b.least >= 0 && b.most < 63) own = {a.least >> b.most, a.most >> b.least};
        break;
      default: break;
    }
    if (own.least >= (each.type == scalar::u64 ? 0 : INT64_MIN) && own.most <= INT64_MAX) all[i] = own;
  }
  return all;
}
}  // namespace weft::detail::ir
