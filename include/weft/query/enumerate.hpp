#pragma once

#include <weft/query/query.hpp>

namespace weft::detail {
/// `Before` drops no rows.
template <class Before>
struct enumerate_recipe : stage_recipe<Before> {
  using columns = expr::concatenated<expr::type_list<std::int64_t>, typename Before::columns>;

  static constexpr auto lower(expr::lowering& state) {
    const ir::value number = state.current_row();
    const auto rows = Before::lower(state);
    return beside(flow<1>{rows.keep, {number}}, rows);
  }
};
}  // namespace weft::detail
