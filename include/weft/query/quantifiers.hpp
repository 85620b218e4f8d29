#pragma once

#include <weft/ir/rules/logic.hpp>
#include <weft/query/aggregate.hpp>

namespace weft::detail {
/// Searches for a row on which the predicate is `Sought`; finding one makes the answer `Sought` too.
template <bool Sought>
struct quantifier_kind : plain_kind {
  static constexpr const char* name = Sought ? "any" : "all";
  static constexpr bool takes_predicate = true;

  template <class T>
  using result = bool;

  template <class T>
  static constexpr std::array<ir::value, 1> lower(selection rows) {
    const ir::value decides = ir::and_then(rows.keep, Sought ? rows.chosen : !ir::truth(rows.chosen));
    return {rows.state.into.emit(opcode::search, scalar::u64, decides, {}, {}, rows.alone ? ir::halts : 0)};
  }

  template <class T>
  static constexpr ir::value finish(const ir::value* results) {
    return Sought ? results[0] : !results[0];
  }

  template <class T, class Build>
  static bool read(const bits* results) {
    return (results[0] != ir::no_row) == Sought;
  }
};
}  // namespace weft::detail

namespace weft {
/// The aggregate that tells whether `predicate` holds on some row. On its own, it stops at the first such row.
template <class Predicate>
constexpr detail::aggregator<detail::quantifier_kind<true>, Predicate> any(Predicate predicate) {
  return {{}, std::move(predicate)};
}

/// The aggregate that tells whether `predicate` holds on every row. On its own, it stops at the first exception.
template <class Predicate>
constexpr detail::aggregator<detail::quantifier_kind<false>, Predicate> all(Predicate predicate) {
  return {{}, std::move(predicate)};
}
}  // namespace weft
