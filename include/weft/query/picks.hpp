// The aggregates that pick a row. Their state is its number, and its columns are computed once it is known.
#pragma once

#include <weft/query/aggregate.hpp>
#include <weft/query/operator.hpp>

namespace weft::detail {
/// The selector or the key of a stage that was given none.
struct whole_row {
  constexpr auto operator()(auto... columns) const { return std::tuple{columns...}; }
};

/// Picks the first row that has the least key, in its direction.
template <class Key, direction Way>
struct pick_kind {
  Key key;
};

/// As the key of a `pick_kind`, a row's number.
struct by_position {
  constexpr bool operator()(auto... /*columns*/) const { return true; }
};

template <bool IsScalar>
constexpr void require_one_key() {
  static_assert(IsScalar, "min_by and max_by take a key of one number; for more, write order_by(...).first().");
}

template <class Key, direction Way, class Selector, class Columns>
struct bound_aggregate<aggregator<pick_kind<Key, Way>, Selector>, Columns> {
  using key_trace = expr::trace<Key, Columns>;
  using trace = expr::trace<Selector, Columns>;
  static_assert((require_one_key<key_trace::types::width == 1>(), true));

  using columns = typename trace::types;
  using result = std::optional<typename columns::row>;
  static constexpr const char* name = "pick";
  static constexpr expr::census holds = key_trace::holds + trace::holds;
  static constexpr std::size_t size = 1, least_rows = 1;
  static constexpr bool fits_one_pass = false;

  static void collect(aggregator<pick_kind<Key, Way>, Selector>& given, expr::collector& out) {
    key_trace::collect(given.kind.key, out);
    trace::collect(given.selector, out);
  }

  static constexpr void lower(expr::lowering& state, const flow<Columns::width>& rows, bool /*alone*/, bits& position) {
    const ir::value key = key_trace::lower(state, rows.columns.data())[0];
    const ir::value row = ir::convert(scalar::u64, state.current_row());
    const ir::value code = ir::key_code(std::same_as<Key, by_position> ? row : key, Way, true);
    state.into.emit(opcode::result, scalar::u64, state.into.emit(opcode::best, scalar::u64, code, row), {}, {},
                    ++position);
    state.seek(state.position() + trace::holds);
  }

  template <class Before>
  static constexpr void finish(expr::lowering& state, expr::census before, expr::census own, const ir::value* results,
                               ir::value* values) {
    const ir::value is_found = results[0] != ir::no_row;
    state.seek(before);
    const auto row = lower_at<Before>(state, ir::convert(scalar::i64, ir::select(is_found, results[0], 0)));
    state.seek(own + key_trace::holds);
    for (const ir::value each : trace::lower(state, row.columns.data())) *values++ = ir::select(is_found, each, 0);
  }
};

template <class Key, direction Way, class Selector>
using picker = aggregator<pick_kind<Key, Way>, Selector>;
}  // namespace weft::detail

namespace weft {
/// The aggregate that gives the first row, or what `selector` gives for it, as a `std::optional` that is empty for no
/// rows. Several columns come as a `std::tuple`.
template <class Selector = detail::whole_row>
constexpr detail::picker<detail::by_position, detail::direction::ascending, Selector> first(Selector selector = {}) {
  return {{}, std::move(selector)};
}

/// As `first`, for the last row.
template <class Selector = detail::whole_row>
constexpr detail::picker<detail::by_position, detail::direction::descending, Selector> last(Selector selector = {}) {
  return {{}, std::move(selector)};
}

/// As `first`, for the first row that has the least `key`, or whose key is NaN.
template <class Key, class Selector = detail::whole_row>
constexpr detail::picker<Key, detail::direction::ascending, Selector> min_by(Key key, Selector selector = {}) {
  return {{std::move(key)}, std::move(selector)};
}

/// As `min_by`, for the greatest.
template <class Key, class Selector = detail::whole_row>
constexpr detail::picker<Key, detail::direction::descending, Selector> max_by(Key key, Selector selector = {}) {
  return {{std::move(key)}, std::move(selector)};
}
}  // namespace weft
