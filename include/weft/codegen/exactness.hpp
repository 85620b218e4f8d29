// Keeps a shader's compilers from changing what its float arithmetic gives.
#pragma once

#include <weft/codegen/substitutes.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace weft::detail::codegen {
constexpr bool is_arithmetic(const ir::instruction& each) {
  return is_float(each.type) && ((each.op >= opcode::add && each.op <= opcode::divide) || each.op == opcode::fma);
}

/// Arithmetic is exact only on its way to a variable that is `precise`.
constexpr bool needs_precise(const ir::instruction& each) {
  return (is_arithmetic(each) && !has_substitute(each)) || (each.op == opcode::negate && is_float(each.type));
}

/// `precise` is not enough. glslang computes with float constants as doubles. lavapipe takes x + 0 to be x, x * 0 and
/// x - x to be 0, and an integer's way through a double to a float to be one rounding. Neither sees through these.
inline constexpr std::string_view hiding_functions = R"(
// Each gives its argument, which a compiler then cannot take for a constant.
float weft_hide(float x) { return uintBitsToFloat(floatBitsToUint(x) | gl_NumWorkGroups.z >> 31); }
double weft_hide(double x) { return uint64BitsToDouble(doubleBitsToUint64(x) | gl_NumWorkGroups.z >> 31); }
)";

inline std::string hidden(std::string_view text) { return concat("weft_hide(", text, ")"); }

/// A float literal stays bare only where no zero can come of it.
constexpr bool must_hide(ir::table_view code, const ir::instruction& each, unsigned operand) {
  const ir::instruction& given = code[each.operands[operand]];
  if (!is_float(given.type)) return false;
  if (given.op != opcode::constant)
    return each.op == opcode::subtract && operand == 1 && each.operands[0] == each.operands[1];
  const auto is_constant = [&](ir::id i) { return code[i].op == opcode::constant; };
  if (kind_of(each.op) != category::primitive) return true;
  return (is_float(each.type) && (given.immediate & ~sign_bit(given.type)) == 0) ||
         std::all_of(each.operands, each.operands + arity_of(each.op), is_constant);
}
}  // namespace weft::detail::codegen
