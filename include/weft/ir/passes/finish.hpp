// Makes what a pipeline has recorded ready for the interpreter and for `guard`.
#pragma once

#include <weft/ir/frozen.hpp>
#include <weft/ir/passes/confine.hpp>
#include <weft/ir/passes/precision.hpp>

namespace weft::detail::ir {
template <class Table>
struct finishing_step {
  static constexpr std::size_t expected_size = Table::size + 64;
  static constexpr table make() {
    if (contains(Table::view, opcode::precise)) return spread_precision(Table::view);
    return loop_confiner(Table::view, first_unconfined(Table::view)).result();
  }
};

constexpr bool is_finished(table_view code) {
  for (const instruction& each : code)
    if (each.op == opcode::precise || is_unconfined(each)) return false;
  return true;
}

/// Each step is a constant of its own, with its own share of the compiler's step limit.
template <class Table>
constexpr auto finish() {
  if constexpr (is_finished(Table::view)) return Table{};
  else return finish<frozen<finishing_step<Table>>>();
}

template <class Table>
using finished = decltype(finish<Table>());
}  // namespace weft::detail::ir
