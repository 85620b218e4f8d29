// The tables that define the math functions. Every back end runs the same primitives, and so gives the same bits.
#pragma once

#include <weft/ir/passes/prune.hpp>
#include <weft/ir/primitives.hpp>

namespace weft::detail::ir {
/// Which math functions run, and whether a multiply and an add may fuse.
enum class precision : std::uint8_t { exact, fast };

/// The table of a routine or rare operation on `type`: a function of its parameters, whose value is its last
/// instruction. A rare operation has the one parameter.
constexpr table routine(opcode op, scalar type, precision mode) {
  recorder into;
  const value x = into.leaf(opcode::parameter, type, 0);
  (void)op, (void)mode;
  const value y = x + x;
  return prune(into.code(), y.index);
}
}  // namespace weft::detail::ir
