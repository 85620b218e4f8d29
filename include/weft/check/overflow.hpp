// Recognises signed overflow in the user's own arithmetic.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/ir/table.hpp>

namespace weft::detail::check {
constexpr bool may_overflow(const ir::instruction& each) {
  if (!is_signed(each.type)) return false;
  if (each.op == opcode::check) return each.immediate == ir::zero_divisor;
  return kind_of(each.op) == category::primitive && each.immediate == ir::meant_to_fit;
}

/// `a`, `b` and `c` are the operands. A division is known by its check, which has the result and the divisor.
constexpr bool overflows(const ir::instruction& each, bits a, bits b, bits c) {
  if (!may_overflow(each)) return false;
  if (each.op == opcode::check) return a == lowest(each.type) && c == ~bits{0};
  const int128 x = from_bits<std::int64_t>(a), y = from_bits<std::int64_t>(b);
  const int128 exact = each.op == opcode::negate     ? -x
                       : each.op == opcode::add      ? x + y
                       : each.op == opcode::subtract ? x - y
                                                     : x * y;
  return exact != from_bits<std::int64_t>(wrap(each.type, static_cast<bits>(exact)));
}

/// An operation that overflowed, with its first two operands.
struct overflow {
  opcode op = opcode::add;
  scalar type = scalar::i32;
  bits a = 0, b = 0;
};
}  // namespace weft::detail::check
