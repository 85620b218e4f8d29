// `min` and `max` that propagate NaN and put -0 below +0.
#pragma once

#include <weft/ir/rules/comparison.hpp>
#include <weft/ir/rules/logic.hpp>

namespace weft::detail::ir {
/// The two orders differ only for a NaN or a pair of zeros, and then the union of their bits is the answer.
constexpr value float_minimum(value a, value b) {
  return reinterpret(a.type, encoding(lesser(a, b)) | encoding(lesser(b, a)));
}

/// Whether `bound` is a constant that is neither a zero nor a NaN, so that one comparison settles an extreme.
constexpr bool is_plain_bound(value bound) {
  return is_constant(bound) && is_tame(definition(bound)) && definition(bound).immediate != 0;
}

/// `op` is `lesser` or `greater`.
constexpr value extreme(opcode op, scalar type, value a, value b) {
  if (!is_float(type) && !(is_integer(type) && holds(type, a.type) && holds(type, b.type)))
    return if_else(type, op == opcode::lesser ? compare(opcode::less, a, b) : compare(opcode::less, b, a), a, b);
  a = cast(type, a);
  b = cast(type, b);
  if (!is_float(type) || is_plain_bound(a)) return binary(op, a, b);
  if (is_plain_bound(b)) return binary(op, b, a);
  return op == opcode::lesser ? float_minimum(a, b) : -float_minimum(-a, -b);
}
}  // namespace weft::detail::ir
