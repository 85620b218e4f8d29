// Keeps the indices and bounds tests of neighbouring threads in scalars.
#pragma once

#include <weft/ir/primitives.hpp>

namespace weft::detail::cpu {
constexpr ir::value ramp(ir::value base) { return unary(opcode::ramp, base); }
constexpr bool is_ramp(ir::value number) { return definition(number).op == opcode::ramp; }
constexpr ir::value base_of(ir::value ramp) { return ramp.owner->operand(ramp, 0); }

/// Of integers. Both forms wrap alike.
constexpr ir::value sum_of(ir::value a, ir::value b) {
  if (is_ramp(a) && is_uniform(b)) return ramp(base_of(a) + b);
  return is_ramp(b) && is_uniform(a) ? ramp(a + base_of(b)) : a + b;
}

/// Whether converting `number` gives a ramp. To widen one, no thread's lane may have wrapped, as is so for an id.
constexpr bool stays_ramp(scalar to, ir::value number) {
  if (!is_ramp(number) || !is_integer(to) || size_of(to) < 4) return false;
  ir::value base = base_of(number);
  if (definition(base).op == opcode::convert) base = base.owner->operand(base, 0);
  const ir::instruction origin = definition(base);
  return size_of(to) <= size_of(number.type) ||
         ((origin.op == opcode::global_index || origin.op == opcode::thread_index) && origin.immediate == 0);
}

/// A value that is the same in every lane.
constexpr ir::value as_scalar(ir::value same) {
  return is_uniform(same) ? same : same.owner->emit_uniform(opcode::first_lane, same.type, same);
}

/// Whether a condition's set of lanes can be had from scalars, within `depth` operations.
constexpr bool is_scalar_test(ir::value condition, unsigned depth = 3) {
  if (is_uniform(condition)) return true;
  const opcode op = definition(condition).op;
  const ir::value a = condition.owner->operand(condition, 0), b = condition.owner->operand(condition, 1);
  if (op == opcode::less) return is_ramp(a) && is_uniform(b);
  if (depth == 0 || op < opcode::bit_and || op > opcode::bit_not) return false;
  return is_scalar_test(a, depth - 1) && (op == opcode::bit_not || is_scalar_test(b, depth - 1));
}

/// The lanes where a condition holds, as bits. Those past the last lane may be anything.
constexpr ir::value set_of(ir::value condition) {
  ir::recorder& into = *condition.owner;
  if (is_uniform(condition)) return select(condition, ir::no_row, into.constant(bits{0}));
  if (!is_scalar_test(condition)) return into.emit_uniform(opcode::lane_set, scalar::u64, condition);
  const opcode op = definition(condition).op;
  const ir::value a = into.operand(condition, 0), b = into.operand(condition, 1);
  if (op == opcode::less) return into.emit_uniform(opcode::lanes_below, scalar::u64, base_of(a), b);
  const ir::value first = set_of(a);
  return op == opcode::bit_not ? ~first : binary(op, first, set_of(b));
}
}  // namespace weft::detail::cpu
