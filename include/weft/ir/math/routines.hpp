// The tables that define the math functions. Every back end runs the same primitives, and so gives the same bits.
#pragma once

#include <weft/ir/math/arcs.hpp>
#include <weft/ir/math/erfc.hpp>
#include <weft/ir/math/exp.hpp>
#include <weft/ir/math/gamma.hpp>
#include <weft/ir/math/hyperbolic.hpp>
#include <weft/ir/math/log.hpp>
#include <weft/ir/math/pow.hpp>
#include <weft/ir/math/remainders.hpp>
#include <weft/ir/math/roots.hpp>
#include <weft/ir/math/sigmoid.hpp>
#include <weft/ir/math/sin_cos.hpp>
#include <weft/ir/math/sin_cos_far.hpp>
#include <weft/ir/math/tan.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/primitives.hpp>

namespace weft::detail::ir {
namespace math {
constexpr value record(opcode op, precision mode, value x, value y) {
  switch (op) {
    case opcode::exp: return exp(mode, x);
    case opcode::log: return log(mode, x);
    case opcode::pow: return pow(mode, x, y);
    case opcode::sin: return sin_or_cos(mode, wave::sin, x);
    case opcode::cos: return sin_or_cos(mode, wave::cos, x);
    case opcode::tanh: return tanh(mode, x);
    case opcode::erf: return erf(mode, x);
    case opcode::tan: return tan(x);
    case opcode::asin: return asin(x);
    case opcode::acos: return acos(x);
    case opcode::atan: return atan(x);
    case opcode::sinh: return sinh_or_cosh(wave::sin, x);
    case opcode::cosh: return sinh_or_cosh(wave::cos, x);
    case opcode::asinh: return asinh(x);
    case opcode::acosh: return acosh(x);
    case opcode::atanh: return atanh(x);
    case opcode::exp2: return exp2(x);
    case opcode::expm1: return expm1(x);
    case opcode::log2: return log2(x);
    case opcode::log10: return log10(x);
    case opcode::log1p: return log1p(x);
    case opcode::cbrt: return cbrt(x);
    case opcode::rsqrt: return 1 / sqrt(x);
    case opcode::erfc: return erfc(x);
    case opcode::tgamma: return tgamma(x);
    case opcode::lgamma: return lgamma(x);
    case opcode::atan2: return atan2(x, y);
    case opcode::hypot: return hypot(x, y);
    case opcode::fmod: return fmod(x, y);
    case opcode::remainder: return remainder(x, y);
    case opcode::sin_far: return far_sin_or_cos(mode, wave::sin, x);
    case opcode::cos_far: return far_sin_or_cos(mode, wave::cos, x);
    case opcode::tan_far: return far_tan(x);
    case opcode::fmod_far: return far_fmod(x, y);
    default: internal_error("not a math function");
  }
}
}  // namespace math

/// Whether `fast_math` has a shorter table for `op`. Any other must run as it does without that option: a fused step or
/// a fast callee would undo the roundings that it accounts for.
constexpr bool has_fast_form(opcode op) {
  return op == opcode::exp || op == opcode::log || op == opcode::pow || op == opcode::sin || op == opcode::cos ||
         op == opcode::tanh || op == opcode::erf;
}

/// A rare operation's parameters are its operands after the condition: with two, it is `$0 ? f($1, $2) : $2`.
constexpr unsigned parameter_count(opcode op) {
  if (kind_of(op) != category::rare) return arity_of(op);
  return op == opcode::fmod_far ? 2 : 1;
}

/// The table of a routine or rare operation on `type`: a function of its parameters, whose value is its last
/// instruction.
constexpr table routine(opcode op, scalar type, precision mode) {
  recorder into;
  const value x = into.leaf(opcode::parameter, type, 0);
  const value result = math::record(op, mode, x, into.leaf(opcode::parameter, type, 1));
  return prune(into.code(), result.index);
}
}  // namespace weft::detail::ir
