#pragma once

#include <weft/query/query.hpp>

namespace weft::detail {
template <bool Fit>
constexpr void require_columns_for_fields() {
  static_assert(
      Fit,
      "as takes one column for each listed field of the record, in order, and converts none that could lose a "
      "value; select the columns first, and write weft::cast<T>(value).");
}

template <class Before, record Record>
struct as_recipe : stage_recipe<Before> {
  using columns = expr::type_list<Record>;
  static constexpr bool fits = expr::all_lossless<typename Before::columns::leaves, leaf_types<Record>>;
  static_assert((require_columns_for_fields<fits>(), true));

  static constexpr flow<columns::width> lower(expr::lowering& state) {
    const auto rows = Before::lower(state);
    flow<columns::width> named{rows.keep, {}};
    for (std::size_t i = 0; i < columns::width; ++i)
      named.columns[i] = ir::cast(leaf_places<Record>[i].type, rows.columns[fits ? i : 0]);
    return named;
  }
};
}  // namespace weft::detail
