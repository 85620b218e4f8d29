// Interprets the math functions, one value at a time.
#pragma once

#include <weft/core/meaning.hpp>
#include <weft/ir/math/routines.hpp>

#include <vector>

namespace weft::detail::check::inline WEFT_BUILD {
/// The exact routine or rare operation `op` of `type`, applied to its operands.
inline bits call_routine(opcode op, scalar type, bits a, bits b, bits c) {
  if (kind_of(op) == category::rare) {
    if (a == 0) return c;
    a = b;
  }
  static const std::vector<ir::table> tables = [] {
    std::vector<ir::table> all;
    for (std::size_t i = 0; i < std::size(operations); ++i)
      for (const scalar each : {scalar::f32, scalar::f64}) {
        const bool defined = operations[i].kind == category::routine || operations[i].kind == category::rare;
        all.push_back(defined ? ir::routine(static_cast<opcode>(i), each, ir::precision::exact) : ir::table{});
      }
    return all;
  }();
  const ir::table& code = tables[2 * static_cast<std::size_t>(op) + (type == scalar::f64 ? 1 : 0)];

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
