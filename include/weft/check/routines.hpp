// Interprets the math functions, one value at a time.
#pragma once

#include <weft/core/meaning.hpp>
#include <weft/ir/math/routines.hpp>

#include <mutex>
#include <vector>

namespace weft::detail::check::inline WEFT_BUILD {
/// The exact table of `op` on `type`, which is built when it is first asked for.
inline const ir::table& routine_table(opcode op, scalar type) {
  struct entry {
    std::once_flag built;
    ir::table code;
  };
  static entry entries[std::size(operations)][2];
  entry& found = entries[static_cast<std::size_t>(op)][type == scalar::f64 ? 1 : 0];
  std::call_once(found.built, [&] { found.code = ir::routine(op, type, ir::precision::exact); });
  return found.code;
}

/// The exact routine or rare operation `op` of `type`, applied to its operands.
inline bits call_routine(opcode op, scalar type, bits a, bits b, bits c) {
  if (kind_of(op) == category::rare) {
    if (a == 0) return c;
    a = b;
    b = c;
  }
  const ir::table& code = routine_table(op, type);
  std::vector<bits> values(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    const ir::instruction& each = code[i];
    const auto [x, y, z] = each.operands;
    if (each.op == opcode::constant) values[i] = each.immediate;
    else if (each.op == opcode::parameter) values[i] = each.immediate == 0 ? a : b;
    else if (kind_of(each.op) != category::primitive)
      values[i] = call_routine(each.op, each.type, values[x], values[y], values[z]);
    else values[i] = meaning(each.op, each.type, code[x].type, values[x], values[y], values[z]);
  }
  return values.back();
}
}  // namespace weft::detail::check::inline WEFT_BUILD
