#pragma once

#include <weft/ir/rules/logic.hpp>
#include <weft/query/query.hpp>

namespace weft::detail {
template <class Before, class Predicate>
struct where_recipe : stage_recipe<Before, Predicate::holds> {
  static_assert((require_predicate<Predicate>(), true));
  using columns = typename Before::columns;
  static constexpr bool filtered = true;

  static constexpr auto lower(expr::lowering& state) {
    auto rows = Before::lower(state);
    rows.keep = ir::and_then(rows.keep, Predicate::lower(state, rows.columns.data())[0]);
    return rows;
  }
};
}  // namespace weft::detail
