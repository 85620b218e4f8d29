// The primitives that a shader calls functions for, because Vulkan lacks them or lets a device round them loosely.
#pragma once

#include <weft/ir/math/substitutes.hpp>
#include <weft/ir/passes/precision.hpp>

#include <string_view>
#include <vector>

namespace weft::detail::codegen {
constexpr bool has_substitute(const ir::instruction& each) {
  if (each.op == opcode::multiply_high || each.op == opcode::popcount) return each.type == scalar::u64;
  return is_float(each.type) && each.immediate != ir::loosely &&
         (each.op == opcode::divide || (each.op >= opcode::floor && each.op <= opcode::fma));
}

struct substitute {
  std::string_view macro;  ///< by which a driver allows this one; empty for the last
  ir::table code;
};

/// The quickest first.
inline std::vector<substitute> substitutes_for(opcode op, scalar type) {
  using namespace ir::math;
  ir::recorder into;
  const auto take = [&](bits position) { return into.leaf(opcode::parameter, type, position); };
  const ir::value x = take(0), y = take(1), z = take(2);
  std::vector<substitute> all;
  const auto add = [&](std::string_view macro, ir::value result) {
    all.push_back({macro, ir::prune(into.code(), result.index)});
    for (ir::instruction& each : all.back().code)
      if (has_substitute(each)) each.immediate = ir::loosely;
  };
  if (op == opcode::fma) {
    add("WEFT_FUSED_FMA", fma(x, y, z));
    if (type == scalar::f32) add("WEFT_QUICK_DOUBLE", fma_in_double(x, y, z));
    add("", fma_in_parts(x, y, z));
  } else if (op == opcode::divide || op == opcode::sqrt) {
    add("WEFT_EXACT_DIVISION", op == opcode::sqrt ? sqrt(x) : x / y);
    add("", op == opcode::sqrt ? long_root(x) : long_division(x, y));
  } else if (op == opcode::popcount) {
    const ir::value low = ir::unary(op, ir::convert(scalar::u32, x));
    add("", ir::convert(type, low + ir::unary(op, ir::convert(scalar::u32, x >> 32))));
  } else {
    add("", op == opcode::multiply_high ? high_product(x, y) : signed_rounding(op, x));
  }
  return all;
}
}  // namespace weft::detail::codegen
