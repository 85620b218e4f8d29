#pragma once

#include <weft/expr/operators.hpp>
#include <weft/expr/record.hpp>

namespace weft::detail {
template <bool Fit>
constexpr void require_whole_row() {
  static_assert(Fit, "contains takes one value for each column; write any(predicate) to test only some.");
}

/// Whether a row is equal to these values, scalar by scalar.
template <class... Values>
struct is_row {
  std::tuple<Values...> values;

  constexpr auto operator()(const auto&... columns) const {
    const auto given = expr::flattened(std::tuple{columns...});
    const auto wanted = expr::flattened(values);
    constexpr std::size_t size = std::tuple_size_v<decltype(given)>;
    constexpr bool fit = size == std::tuple_size_v<decltype(wanted)>;
    require_whole_row<fit>();
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return ((std::get<Is>(given) == std::get<Is>(wanted)) && ...);
    }(std::make_index_sequence<fit ? size : 0>{});
  }
};
}  // namespace weft::detail
