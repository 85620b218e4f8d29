#pragma once

#include <weft/ir/passes/prune.hpp>
#include <weft/ir/recorder.hpp>

#include <vector>

namespace weft::detail::ir {
/// From a guarded table that stores rows, one that only counts them, at result 1. It finds the same faults.
constexpr table counting(table_view code) {
  recorder into;
  std::vector<value> mapped(code.size(), value{});
  value keep;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].op == opcode::store) keep = mapped[code[i].operands[1]];
    else mapped[i] = replay(into, code[i], mapped.data());
  }
  into.emit(opcode::result, scalar::u64, into.emit(opcode::count, scalar::u64, keep), {}, {}, 1);
  return prune(into.code());
}
}  // namespace weft::detail::ir
