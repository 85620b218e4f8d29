// `weft::fold` in a kernel, where it is variables and a loop, and where the state may hold records too.
#pragma once

#include <weft/expr/fold.hpp>
#include <weft/kernel/object.hpp>

#include <array>
#include <vector>

namespace weft::detail::simt {
template <class Parts>
struct fold_state;

/// `Ts` are the plain types of the parts of a state.
template <class... Ts>
struct fold_state<std::tuple<Ts...>> {
  static constexpr bool valid = sizeof...(Ts) > 0 && (storable<Ts> && ...);
  using scalars = std::array<ir::value, (leaf_count<Ts> + ... + 0)>;

  template <class... Parts>
  static constexpr expr::fold_mistake check_next(std::tuple<Parts...>* /*next*/) {
    if constexpr (sizeof...(Parts) != sizeof...(Ts)) return expr::fold_mistake::shape;
    else if constexpr (!(gives<Parts, Ts> && ...)) return expr::fold_mistake::shape;
    else return (gives<Parts, Ts, true> && ...) ? expr::fold_mistake::none : expr::fold_mistake::narrowing;
  }

  static constexpr scalars lower(recording& state, const auto& given) {
    scalars all;
    ir::value* next = all.data();
    std::apply([&](const auto&... parts) { ((next = flatten<Ts>(state, parts, next)), ...); }, expr::parts_of(given));
    return all;
  }

  template <class State>
  static constexpr auto assemble(recording& state, const scalars& all) {
    values source{state, all.data()};
    if constexpr (is_tuple<State>) return std::tuple<weft_object<values, Ts>...>{weft_object<values, Ts>(source, 0)...};
    else return weft_object<values, Ts...>(source, 0);
  }
};

template <class... Parts>
auto plain_parts(const std::tuple<Parts...>&) -> std::tuple<plain_of<Parts>...>;

template <class State>
using parts_in = decltype(simt::plain_parts(expr::parts_of(std::declval<const State&>())));

/// Runs the trips of `range` from `done` on.
template <class State, class Counter>
constexpr auto fold_from(recording& state, const ir::counted_range& range, bits done, auto scalars, auto& body) {
  using form = fold_state<parts_in<State>>;
  std::vector<ir::id> variables(scalars.size(), 0);
  for (std::size_t k = 0; k < scalars.size(); ++k) variables[k] = state.declare(scalars[k]);
  const auto now = [&] {
    for (std::size_t k = 0; k < scalars.size(); ++k) scalars[k] = state.read(variables[k]);
    return form::template assemble<State>(state, scalars);
  };
  const ir::value start = ir::constant_like(range.trips, done), one = ir::constant_like(range.trips, 1);
  const ir::value trip = state.into.emit(opcode::begin_for, start.type, start, range.trips, one);
  state.loop(trip, [&] {
    const expr::value<Counter> counter(state, range.at(trip));
    scalars = form::lower(state, body(now(), counter));
    for (std::size_t k = 0; k < scalars.size(); ++k) state.assign(variables[k], scalars[k]);
  });
  return now();
}

template <class State, class Counter, class Body>
constexpr expr::fold_mistake check_fold() {
  using form = fold_state<parts_in<State>>;
  if constexpr (!std::integral<Counter>) {
    return expr::fold_mistake::range;
  } else if constexpr (!form::valid) {
    return expr::fold_mistake::initial;
  } else {
    using given = decltype(form::template assemble<State>(std::declval<recording&>(), {}));
    constexpr expr::fold_mistake found = expr::of_call(expr::check_call<Body, given, expr::value<Counter>>());
    if constexpr (found != expr::fold_mistake::none) {
      return found;
    } else {
      using next = std::remove_cvref_t<std::invoke_result_t<Body&, given, expr::value<Counter>>>;
      if constexpr (std::is_void_v<next> || is_tuple<next> != is_tuple<State>) return expr::fold_mistake::shape;
      else return form::check_next(static_cast<parts_in<next>*>(nullptr));
    }
  }
}
}  // namespace weft::detail::simt

namespace weft {
/// In a kernel, a fold runs where it is written, as `t.for_` does.
template <detail::expr::operand First, detail::expr::operand Limit, class State, class Body>
  requires detail::expr::kernel_fold<First, Limit, State, Body>
constexpr auto fold(const First& first, const Limit& limit, const State& initial, [[maybe_unused]] Body body) {
  using namespace detail;
  using counter = expr::arithmetic_type<First, Limit>;
  using form = simt::fold_state<simt::parts_in<State>>;
  constexpr expr::fold_mistake found = simt::check_fold<State, counter, Body>();
  [[maybe_unused]] const auto range_in = [&](simt::recording& state) {
    return ir::counted_range{scalar_of<counter>, state.lower(first), state.lower(limit)};
  };
  [[maybe_unused]] expr::lowering* const owner = simt::owner_of(std::tie(first, limit, initial));
  if constexpr (found != expr::fold_mistake::none) {
    expr::refuse(owner, expr::report_fold<found>);
    if constexpr (found == expr::fold_mistake::initial) return first;
    else return initial;
  } else if constexpr (expr::has_recorded<std::tuple<First, Limit, State>>) {
    simt::recording& state = simt::recording::of(owner);
    const ir::counted_range range = range_in(state);
    return simt::fold_from<State, counter>(state, range, 0, form::lower(state, initial), body);
  } else {
    // Constants belong to no kernel. The first trip is made apart, since what it returns leads to the recording.
    const auto once = expr::first_trip<counter>(first, initial, body);
    simt::recording& state = simt::recording::of(simt::owner_of(once));
    const ir::counted_range range = range_in(state);
    auto scalars = form::lower(state, once);
    const auto untouched = form::lower(state, initial);
    for (std::size_t k = 0; k < scalars.size(); ++k)
      scalars[k] = ir::select(range.trips != 0, scalars[k], untouched[k]);
    return simt::fold_from<State, counter>(state, range, 1, scalars, body);
  }
}
}  // namespace weft
