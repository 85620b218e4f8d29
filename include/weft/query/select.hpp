#pragma once

#include <weft/query/query.hpp>

namespace weft::detail {
template <class Before, class Selector>
struct select_recipe : stage_recipe<Before, Selector::holds> {
  using columns = typename Selector::types;

  static constexpr flow<columns::width> lower(expr::lowering& state) {
    const auto rows = Before::lower(state);
    return {rows.keep, Selector::lower(state, rows.columns.data())};
  }
};
}  // namespace weft::detail
