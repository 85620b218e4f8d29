// Computes an expression of constants on the host, from the table that a device would run, and so with the same bits.
#pragma once

#include <weft/core/meaning.hpp>
#include <weft/expr/expression.hpp>
#include <weft/ir/frozen.hpp>
#include <weft/ir/passes/prune.hpp>

#include <bit>
#include <limits>
#include <type_traits>
#include <utility>

namespace weft::detail::expr::inline WEFT_BUILD {
/// `std::sqrt` is not constexpr. This finds the root's digits in integers, with one more to round by: a root is never
/// halfway between two floats.
template <std::floating_point T>
constexpr T constant_sqrt(T x) {
  if (x < 0) return std::numeric_limits<T>::quiet_NaN();
  if (!(x > 0 && x <= std::numeric_limits<T>::max())) return x;
  constexpr int digits = std::numeric_limits<T>::digits;
  constexpr auto least = static_cast<T>(uint128{1} << 2 * digits);
  T unit = 2;
  for (; x < least; x *= 4) unit /= 2;
  for (; x >= 4 * least; x /= 4) unit *= 2;
  bits root = 0;
  for (bits digit = bits{1} << digits; digit != 0; digit /= 2)
    if (uint128{root + digit} * (root + digit) <= static_cast<uint128>(x)) root += digit;
  const bits rounded = (root + 1) / 2;
  return static_cast<T>(rounded) * unit;
}

template <class Tree>
struct table_for {
  static constexpr ir::table make() {
    lowering state;
    const ir::value result = Tree::lower(state, outermost<void>{});
    return ir::prune(state.into.code(), result.index);
  }
};

/// Whether a tree has only literals and operators, and no math function that needs a table of its own.
template <class Tree>
concept evaluable = Tree::holds.names + Tree::holds.arrays + Tree::holds.levels == 0 &&
                    !ir::contains(ir::frozen<table_for<Tree>>::view, category::routine);

template <class Table, std::size_t Index>
constexpr bits evaluate_step(const bits* scalars, const bits* values) {
  constexpr ir::instruction each = Table::at[Index];
  if constexpr (kind_of(each.op) == category::leaf) {
    return each.op == opcode::constant ? each.immediate : scalars[each.immediate];
  } else if constexpr (each.op == opcode::check) {
    if (values[each.operands[1]] == 0) fail("integer division by zero, in a vector");
    return values[each.operands[0]];
  } else {
    const auto [a, b, c] = each.operands;
    if constexpr (each.op == opcode::sqrt)
      if (std::is_constant_evaluated()) return to_bits(constant_sqrt(from_bits<native<each.type>>(values[a])));
    bits result = meaning(each.op, each.type, Table::at[a].type, values[a], values[b], values[c]);
    if constexpr (each.op == opcode::multiply && is_float(each.type))
      if (!std::is_constant_evaluated()) WEFT_OPAQUE_WORD(result);
    return result;
  }
}

/// Throws for an integer division by zero.
template <evaluable Tree>
[[gnu::flatten]] constexpr typename Tree::type evaluate(const expression<Tree>& constants) {
  using table = ir::frozen<table_for<Tree>>;
  bits scalars[Tree::holds.scalars + 1] = {}, values[table::size] = {};
  collector out{scalars};
  constants.node.collect(out);
  [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    ((values[Is] = evaluate_step<table, Is>(scalars, values)), ...);
  }(std::make_index_sequence<table::size>{});
  return from_bits<typename Tree::type>(values[table::size - 1]);
}
}  // namespace weft::detail::expr::inline WEFT_BUILD
