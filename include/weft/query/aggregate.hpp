// What all aggregates share, and how any number of them run in one pass.
//
// An aggregate is a kind and a selector. For a selected type T, a kind has the `result<T>` type, `lower<T>`, which
// records an array of the table's aggregates, and `read<T, this_build>`, which makes the result from theirs.
#pragma once

#include <weft/query/arrays.hpp>
#include <weft/query/program.hpp>
#include <weft/query/query.hpp>
#include <weft/runtime/execute.hpp>
#include <weft/runtime/plan.hpp>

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

template <class Aggregator, class Columns>
struct bound_aggregate;

template <class Kind, class Selector, class Columns>
struct bound_aggregate<aggregator<Kind, Selector>, Columns> {
  using trace = expr::trace<Selector, Columns>;
  using type = typename trace::types::first;
  static_assert((require_one_value<trace::types::size>(), true));
  static_assert((require_predicate<trace, Kind::takes_predicate>(), true));

  using result = typename Kind::template result<type>;
  static constexpr const char* name = Kind::name;
  static constexpr expr::census holds = trace::holds + Kind::holds;
  static constexpr std::size_t size =
      std::tuple_size_v<decltype(Kind::template lower<type>(std::declval<selection>()))>;

  static void collect(aggregator<Kind, Selector>& given, expr::collector& out) {
    trace::collect(given.selector, out);
    given.kind.collect(out);
  }

  static constexpr void lower(expr::lowering& state, const flow<Columns::size>& rows, bool alone, bits& position) {
    const ir::value chosen = trace::lower(state, rows.columns.data())[0];
    for (const ir::value each : Kind::template lower<type>({state, chosen, rows.keep, alone}))
      state.into.emit(opcode::result, each.type, each, {}, {}, ++position);
  }

  template <class Build>
  static result read(const bits*& results) {
    return Kind::template read<type, Build>(std::exchange(results, results + size));
  }
};

inline namespace WEFT_BUILD {
/// A pipeline that ends in aggregates. Its result is their tuple if `Several`, else the one's own.
template <class Recipe, class Options, bool Several, class... Bound>
class aggregation {
  static_assert(2 * (1 + ... + Bound::size) <= ir::most_results,
                "These are too many aggregates for one pass; split them in two.");
  static constexpr expr::census holds = (Recipe::holds + ... + Bound::holds);
  using all = std::tuple<typename Bound::result...>;

 public:
  using result = std::conditional_t<Several, all, std::tuple_element_t<0, all>>;
  static constexpr const char* name = Several ? "aggregate" : (Bound::name, ...);

  static constexpr ir::table make() {
    expr::lowering state;
    const auto rows = Recipe::lower(state);
    bits position = ir::fault_position;
    (Bound::lower(state, rows, sizeof...(Bound) == 1, position), ...);
    return ir::prune(state.into.code());
  }

  static result run(const query<Recipe>& source, auto&... aggregators) {
    const auto& bound = bind(source, aggregators...);
    return finish({program_for<aggregation, Options>::get(), bound.rows, bound.scalars, bound.arrays}, bound.place);
  }

  static plan<result> make_plan(const query<Recipe>& source, auto&... aggregators) {
    return {keep(program_for<aggregation, Options>::get(), bind(source, aggregators...), {}),
            [](const bound_job& work) { return finish(work.view(), work.place); }};
  }

 private:
  static decltype(auto) bind(const query<Recipe>& source, [[maybe_unused]] auto&... aggregators) {
    if constexpr (holds.scalars == Recipe::holds.scalars && (Bound::trace::is_fixed && ...)) {
      return (source.bound);
    } else {
      arguments<holds.scalars, holds.arrays> bound{source.bound.rows, source.bound.place};
      expr::collector out = bound.start();
      source.bound.collect(out);
      (Bound::collect(aggregators, out), ...);
      return bound;
    }
  }

  static result finish(const job& work, placement place) {
    bits results[ir::most_results];
    const ieee_mode mode;
    execute(work, place, results);
    const bits* next = results + ir::fault_position + 1;
    result values{Bound::template read<this_build>(next)...};  // braces fix the order
    mode.settle(values);
    return values;
  }
};

template <class Recipe, class Options, bool Several, aggregate... Aggregators>
using aggregation_of = aggregation<Recipe, Options, Several, bound_aggregate<Aggregators, typename Recipe::columns>...>;
}  // namespace WEFT_BUILD
}  // namespace weft::detail
