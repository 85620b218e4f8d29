#pragma once

#include <weft/expr/promotion.hpp>
#include <weft/ir/rules/logic.hpp>
#include <weft/query/aggregate.hpp>

namespace weft::detail {
/// The sum of the kept values: in 64 bits that wrap for integers, and as a double for floats.
constexpr ir::value sum_of(const selection& rows, ir::value addend) {
  if (addend.type == scalar::boolean) return rows.count(ir::and_then(rows.keep, addend));
  if (is_integer(addend.type)) addend = ir::narrowest(addend);
  const scalar type = is_float(addend.type) ? scalar::f64 : integer_type(8, is_signed(addend.type));
  return rows.state.into.emit(opcode::sum, type, ir::select(rows.keep, addend, 0));
}

struct sum_kind : plain_kind {
  static constexpr const char* name = "sum";

  template <class T>
    requires expr::number_check<!expr::scoped_enum<T>>::passed
  using result = std::conditional_t<std::floating_point<T>, T,
                                    std::conditional_t<is_signed(scalar_of<T>), std::int64_t, std::uint64_t>>;

  template <class T>
  static constexpr std::array<ir::value, 1> lower(selection rows) {
    return {sum_of(rows, rows.chosen)};
  }

  template <class T>
  static constexpr ir::value finish(const ir::value* results) {
    return results[0];
  }

  template <class T, class Build>
  static result<T> read(const bits* results) {
    if constexpr (std::same_as<T, float>) return static_cast<float>(from_bits<double>(results[0]));
    else return from_bits<result<T>>(results[0]);
  }
};
}  // namespace weft::detail

namespace weft {
/// The aggregate that adds the one column, or what `selector` gives. Integers give `int64_t` or `uint64_t`, which wrap;
/// floats give their own type.
template <class Selector = detail::only_column>
constexpr detail::aggregator<detail::sum_kind, Selector> sum(Selector selector = {}) {
  return {{}, std::move(selector)};
}
}  // namespace weft
