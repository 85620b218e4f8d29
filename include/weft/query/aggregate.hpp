// What all aggregates share.
//
// An aggregate is a kind and a selector. For a selected type T, a kind has the `result<T>` type, `lower<T>`, which
// records an array of the table's aggregates, and `read<T, this_build>`, which makes the result from theirs. In a
// group or a window, `finish<T>` records that instead.
#pragma once

#include <weft/query/arrays.hpp>
#include <weft/query/query.hpp>

#include <optional>

#include <tuple>

namespace weft::detail {
template <bool IsLambda>
constexpr void require_selector() {
  static_assert(IsLambda, "An aggregate takes a lambda, not data; write weft::from(data).sum() and its like.");
}

template <class Kind, class Selector>
struct aggregator {
  static_assert((require_selector<!expr::operand<Selector> && !array_like<Selector>>(), true));
  Kind kind;
  Selector selector;
};

template <class T>
inline constexpr bool is_aggregator = false;
template <class Kind, class Selector>
inline constexpr bool is_aggregator<aggregator<Kind, Selector>> = true;

template <class T>
concept aggregate = is_aggregator<T>;

/// The selector of an aggregate that was given none.
struct only_column {
  template <class First, class... Rest>
  constexpr First operator()(First first, Rest... /*rest*/) const {
    static_assert(sizeof...(Rest) == 0, "This aggregate takes one column; select one first, or give it a selector.");
    return first;
  }
};

/// The base of a kind that has no arguments of its own.
struct plain_kind {
  static constexpr bool takes_predicate = false;
  static constexpr bool fits_one_pass = true;   ///< whether the vector loop and a GPU's sweep know its aggregates
  static constexpr std::size_t least_rows = 1;  ///< for a result, if that is optional
  static constexpr expr::census holds{};
  static void collect(expr::collector& /*out*/) {}
};

/// What a kind's `lower` is given.
struct selection {
  expr::lowering& state;
  ir::value chosen;  ///< by the selector
  ir::value keep;
  bool alone;  ///< whether this is the pipeline's only aggregate

  [[nodiscard]] constexpr ir::value count(ir::value condition) const {
    return state.into.emit(opcode::count, scalar::u64, condition);
  }
};

template <std::size_t Values>
constexpr void require_one_value() {
  static_assert(Values == 1, "An aggregate's selector returns one value, not a tuple; write one aggregate for each.");
}

template <bool IsNumber>
constexpr void require_field() {
  static_assert(IsNumber, "This aggregate takes a number, not a record; give it a selector that returns a field.");
}

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class Aggregator, class Columns>
struct bound_aggregate;

template <class Kind, class Selector, class Columns>
struct bound_aggregate<aggregator<Kind, Selector>, Columns> {
  using trace = expr::trace<Selector, Columns>;
  using selected = typename trace::types::first;
  using type = std::conditional_t<element<selected>, selected, int>;
  static_assert((require_field<element<selected> || Kind::takes_predicate>(), true));
  static_assert((require_one_value<trace::types::size>(), true));
  static_assert((require_predicate<trace, Kind::takes_predicate>(), true));

  using result = typename Kind::template result<type>;
  using columns =
      expr::type_list<typename std::conditional_t<is_optional<result>, result, std::optional<result>>::value_type>;
  static constexpr const char* name = Kind::name;
  static constexpr bool fits_one_pass = Kind::fits_one_pass;
  static constexpr std::size_t least_rows = Kind::least_rows;
  static constexpr expr::census holds = trace::holds + Kind::holds;
  static constexpr std::size_t size =
      std::tuple_size_v<decltype(Kind::template lower<type>(std::declval<selection>()))>;

  static void collect(aggregator<Kind, Selector>& given, expr::collector& out) {
    trace::collect(given.selector, out);
    given.kind.collect(out);
  }

  static constexpr void lower(expr::lowering& state, const flow<Columns::width>& rows, bool alone, bits& position) {
    const ir::value chosen = trace::lower(state, rows.columns.data())[0];
    for (const ir::value each : Kind::template lower<type>({state, chosen, rows.keep, alone}))
      state.into.emit(opcode::result, each.type, each, {}, {}, ++position);
  }

  /// The arguments of `Before`, and this one's own, start at the two positions.
  template <class Before>
  static constexpr void finish(expr::lowering& /*state*/, expr::census /*before*/, expr::census /*own*/,
                               const ir::value* results, ir::value* values) {
    *values = ir::cast(scalar_of<typename columns::first>, Kind::template finish<type>(results));
  }

  template <class Build>
  static result read(const bits*& results) {
    return Kind::template read<type, Build>(std::exchange(results, results + size));
  }
};
}  // namespace weft::detail
