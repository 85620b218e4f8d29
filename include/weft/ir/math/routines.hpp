// The tables that define the math functions. Every back end runs the same primitives, and so gives the same bits.
#pragma once

#include <weft/ir/math/exp.hpp>
#include <weft/ir/math/log.hpp>
#include <weft/ir/math/pow.hpp>
#include <weft/ir/math/sigmoid.hpp>
#include <weft/ir/math/sin_cos.hpp>
#include <weft/ir/math/sin_cos_far.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/primitives.hpp>

namespace weft::detail::ir {
namespace math {
constexpr value record(opcode op, precision mode, value x) {
  switch (op) {
    case opcode::exp: return exp(mode, x);
    case opcode::log: return log(mode, x);
    case opcode::pow: return pow(mode, x, x.owner->leaf(opcode::parameter, x.type, 1));
    case opcode::sin: return sin_or_cos(mode, wave::sin, x);
    case opcode::cos: return sin_or_cos(mode, wave::cos, x);
    case opcode::tanh: return tanh(mode, x);
    case opcode::erf: return erf(mode, x);
    case opcode::sin_far: return far_sin_or_cos(mode, wave::sin, x);
    case opcode::cos_far: return far_sin_or_cos(mode, wave::cos, x);
    default: internal_error("not a math function");
  }
}
}  // namespace math

/// The table of a routine or rare operation on `type`: a function of its parameters, whose value is its last
/// instruction. A rare operation has the one parameter.
constexpr table routine(opcode op, scalar type, precision mode) {
  recorder into;
  const value y = math::record(op, mode, into.leaf(opcode::parameter, type, 0));
  return prune(into.code(), y.index);
}
}  // namespace weft::detail::ir
