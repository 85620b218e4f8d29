#pragma once

#include <weft/query/query.hpp>

namespace weft::detail {
template <class Before, class Selector>
struct select_recipe {
  using columns = typename Selector::types;
  static constexpr expr::census holds = Before::holds + Selector::holds;
  static constexpr bool filtered = Before::filtered;

  static constexpr flow<columns::size> lower(expr::lowering& state) {
    const auto rows = Before::lower(state);
    return {rows.keep, Selector::lower(state, rows.columns.data())};
  }
};
}  // namespace weft::detail
