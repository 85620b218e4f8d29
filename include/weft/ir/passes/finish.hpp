#pragma once

#include <weft/ir/passes/confine.hpp>
#include <weft/ir/passes/precision.hpp>
#include <weft/ir/passes/prune.hpp>

namespace weft::detail::ir {
/// What a pipeline has recorded, as the interpreter and `guard` take it.
constexpr table finish_pipeline(table_view recorded) {
  bool is_plain = true;
  for (const instruction& each : recorded) is_plain &= each.op != opcode::precise && each.op != opcode::iterate;
  if (is_plain) return prune(recorded);
  return confine_loops(spread_precision(prune(recorded)));
}
}  // namespace weft::detail::ir
