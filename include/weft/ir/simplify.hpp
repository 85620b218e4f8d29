// The rewrites that the recorder tries on each instruction. None changes a result or loses a fault.
#pragma once

#include <weft/core/meaning.hpp>
#include <weft/ir/table.hpp>

namespace weft::detail::ir {
constexpr bool commutes(opcode op) {
  return op == opcode::add || op == opcode::multiply || op == opcode::bit_and || op == opcode::bit_or ||
         op == opcode::bit_xor || op == opcode::equal;
}

/// Whether a constant is 0, or a float well inside float's normal range: no compiler flag or processor mode changes
/// how such a value converts or compares.
constexpr bool is_tame(const instruction& constant) {
  if (!is_float(constant.type) || constant.immediate == 0) return true;
  const bits magnitude = constant.immediate & ~sign_bit(constant.type);
  if (constant.type == scalar::f32) return magnitude >= to_bits(0x1p-120F) && magnitude <= to_bits(0x1p120F);
  return magnitude >= to_bits(0x1p-120) && magnitude <= to_bits(0x1p120);
}

/// Replaces a primitive on constants by its value. Float arithmetic is left to the device, where it cannot fail to
/// be a constant expression.
constexpr void fold_constants(const instruction* code, instruction& next) {
  const opcode op = next.op;
  if (kind_of(op) != category::primitive) return;
  // A device's compiler warns of a value that is compared with itself, and some print that whatever they are told.
  const instruction& first = code[next.operands[0]];
  const bool reflexive = op == opcode::less || (op == opcode::equal && !is_float(first.type));
  if (reflexive && next.operands[0] == next.operands[1] && !first.fallible) {
    next = {.op = opcode::constant, .type = next.type, .immediate = to_bits(op == opcode::equal)};
    return;
  }
  const bool moves_bits = op == opcode::reinterpret || op == opcode::select;
  const bool exact = op == opcode::negate || op == opcode::absolute || op == opcode::convert || op == opcode::equal ||
                     op == opcode::less || op == opcode::less_equal;
  bits values[3] = {};
  for (unsigned k = 0; k < arity_of(op); ++k) {
    const instruction& operand = code[next.operands[k]];
    if (operand.op != opcode::constant) return;
    if (is_float(operand.type) && !moves_bits && !(exact && is_tame(operand))) return;
    values[k] = operand.immediate;
  }
  const bits folded = meaning(op, next.type, first.type, values[0], values[1], values[2]);
  next = {.op = opcode::constant, .type = next.type, .immediate = folded};
}

inline constexpr id no_id = ~id{0};

/// An earlier instruction that has the value of `next`, or `no_id`. A constant operand of a commutative operation
/// must be the second.
constexpr id equivalent(const instruction* code, const instruction& next) {
  if (arity_of(next.op) == 0) return no_id;
  const id a = next.operands[0];
  const id b = next.operands[1];
  const id c = next.operands[2];
  const bool known = code[b].op == opcode::constant && !is_float(code[b].type);
  const bool zero = known && code[b].immediate == 0;
  const bool ones = known && code[b].immediate == wrap(code[b].type, ~bits{0});
  switch (next.op) {
    case opcode::convert: return code[a].type == next.type ? a : no_id;
    case opcode::reinterpret:
      if (code[a].type == next.type) return a;
      return code[a].op == next.op && code[code[a].operands[0]].type == next.type ? code[a].operands[0] : no_id;
    case opcode::negate:
    case opcode::bit_not: return code[a].op == next.op ? code[a].operands[0] : no_id;
    case opcode::add:
    case opcode::subtract:
    case opcode::bit_xor:
    case opcode::shift_left:
    case opcode::shift_right: return zero ? a : no_id;
    case opcode::multiply:
    case opcode::divide: return known && code[b].immediate == 1 ? a : no_id;
    case opcode::bit_and:
    case opcode::bit_or: {
      const bool is_and = next.op == opcode::bit_and;
      if (a == b || (is_and ? ones : zero)) return a;
      return (is_and ? zero : ones) && !code[a].fallible ? b : no_id;
    }
    case opcode::select:
      if (code[a].op == opcode::constant) return code[a].immediate != 0 ? b : c;
      return b == c && !code[a].fallible ? b : no_id;
    case opcode::check: return ones && !code[c].fallible ? a : no_id;
    case opcode::trap: return zero ? a : no_id;
    default: return no_id;
  }
}
}  // namespace weft::detail::ir
