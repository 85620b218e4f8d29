// Spares an operator's first pass from copying a column that it would store unchanged.
#pragma once

#include <weft/ir/passes/prune.hpp>

namespace weft::detail::ir {
/// Where one of a table's stored columns can be read.
struct origin {
  scalar type = scalar::u8;
  bool is_computed = true;
  bits index = 0;  ///< among the outputs of `without_copies`, or else among the table's arrays
};

constexpr bool only_copies(table_view code, const instruction& each) {
  return each.op == opcode::store && code[each.operands[0]].op == opcode::column && !filters(code);
}

constexpr void find_origins(table_view code, origin* next) {
  bits outputs = 0;
  for (const instruction& each : code)
    if (each.op == opcode::store)
      *next++ = only_copies(code, each) ? origin{each.type, false, code[each.operands[0]].immediate}
                                        : origin{each.type, true, outputs++};
}

/// The stores of `code` come last.
constexpr table without_copies(table_view code) {
  table kept;
  bits outputs = 0;
  for (const instruction& each : code) {
    if (only_copies(code, each)) continue;
    kept.push_back(each);
    if (each.op == opcode::store) kept.back().immediate = outputs++;
  }
  return prune(kept);
}
}  // namespace weft::detail::ir
