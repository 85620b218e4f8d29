#pragma once

#include <weft/ir/rules/extrema.hpp>
#include <weft/query/aggregate.hpp>

#include <optional>

namespace weft::detail {
/// `Op` is `lesser` or `greater`. The greatest float is found as the least of the negated ones, which is cheaper.
template <opcode Op>
struct extreme_kind : plain_kind {
  static constexpr const char* name = Op == opcode::lesser ? "min" : "max";

  template <class T>
  static constexpr bool negates = Op == opcode::greater && std::floating_point<T>;

  template <class T>
  using result = std::optional<T>;

  template <class T>
  static constexpr std::array<ir::value, 2> lower(selection rows) {
    ir::recorder& into = rows.state.into;
    const ir::value candidate = negates<T> ? -rows.chosen : ir::stored(rows.chosen);
    const scalar type = candidate.type;
    const opcode op = negates<T> ? opcode::lesser : Op;
    const ir::value identity = into.constant(type, op == opcode::lesser ? highest(type) : lowest(type));
    const ir::value kept = ir::select(rows.keep, candidate, identity);
    const ir::value best = into.leaf(opcode::parameter, type, 0);
    const ir::value better = ir::extreme(op, type, best, into.leaf(opcode::parameter, type, 1));
    return {rows.count(rows.keep), into.emit(opcode::fold, type, kept, better, identity)};
  }

  template <class T>
  static constexpr ir::value finish(const ir::value* results) {
    return negates<T> ? -results[1] : results[1];
  }

  template <class T, class Build>
  static std::optional<T> read(const bits* results) {
    if (results[0] == 0) return std::nullopt;
    return from_bits<T>(negates<T> ? results[1] ^ sign_bit(scalar_of<T>) : results[1]);
  }
};
}  // namespace weft::detail

namespace weft {
/// The aggregate that gives the least of the one column, or of what `selector` gives, as a `std::optional` that is
/// empty for no rows. NaN propagates, and -0 is below +0.
template <class Selector = detail::only_column>
constexpr detail::aggregator<detail::extreme_kind<detail::opcode::lesser>, Selector> min(Selector selector = {}) {
  return {{}, std::move(selector)};
}

/// As `min`, for the greatest.
template <class Selector = detail::only_column>
constexpr detail::aggregator<detail::extreme_kind<detail::opcode::greater>, Selector> max(Selector selector = {}) {
  return {{}, std::move(selector)};
}
}  // namespace weft
