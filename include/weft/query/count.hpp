#pragma once

#include <weft/ir/rules/logic.hpp>
#include <weft/query/aggregate.hpp>

namespace weft::detail {
struct count_kind : plain_kind {
  static constexpr const char* name = "count";
  static constexpr bool takes_predicate = true;

  template <class T>
  using result = std::size_t;

  template <class T>
  static constexpr std::array<ir::value, 1> lower(selection rows) {
    return {rows.count(ir::and_then(rows.keep, rows.chosen))};
  }

  template <class T>
  static constexpr ir::value finish(const ir::value* results) {
    return results[0];
  }

  template <class T, class Build>
  static std::size_t read(const bits* results) {
    return results[0];
  }
};

struct every_row {
  constexpr bool operator()(auto... /*columns*/) const { return true; }
};
}  // namespace weft::detail

namespace weft {
/// The aggregate that counts the rows, or those for which `predicate` holds, as a `std::size_t`.
template <class Predicate = detail::every_row>
constexpr detail::aggregator<detail::count_kind, Predicate> count(Predicate predicate = {}) {
  return {{}, std::move(predicate)};
}
}  // namespace weft
