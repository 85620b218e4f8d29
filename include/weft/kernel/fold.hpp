// `weft::fold` in a kernel, where it is variables and a loop.
#pragma once

#include <weft/expr/fold.hpp>
#include <weft/kernel/object.hpp>

namespace weft::detail::simt {
template <class State>
using parts_in = std::array<ir::value, std::tuple_size_v<expr::expressions_in<State>>>;

/// The parts of `given`, in the types that they have in `State`.
template <class State>
constexpr parts_in<State> lower_parts(recording& state, const auto& given) {
  return expr::with_parts<State>([&]<class... Parts>(Parts...) {
    return parts_in<State>{ir::cast(scalar_of<expr::part_type<State, Parts>>,
                                    state.lower(std::get<Parts::value>(expr::parts_of(given))))...};
  });
}

template <class State>
constexpr auto state_values(recording& state, const parts_in<State>& parts) {
  return expr::with_parts<State>([&]<class... Parts>(Parts...) {
    return expr::state_of<State>(expr::value<expr::part_type<State, Parts>>(state, parts[Parts::value])...);
  });
}

/// Runs the trips of `range` from `done` on.
template <class State, class Counter>
constexpr auto fold_from(recording& state, const ir::counted_range& range, bits done, parts_in<State> parts,
                         auto& body) {
  std::vector<ir::id> variables;
  for (const ir::value each : parts) variables.push_back(state.declare(each));
  const auto now = [&] {
    for (std::size_t part = 0; part < parts.size(); ++part) parts[part] = state.read(variables[part]);
    return state_values<State>(state, parts);
  };
  const ir::value start = ir::constant_like(range.trips, done), one = ir::constant_like(range.trips, 1);
  const ir::value trip = state.into.emit(opcode::begin_for, start.type, start, range.trips, one);
  state.loop(trip, [&] {
    const expr::value<Counter> counter(state, range.at(trip));
    parts = lower_parts<State>(state, body(now(), counter));
    for (std::size_t part = 0; part < parts.size(); ++part) state.assign(variables[part], parts[part]);
  });
  return now();
}

template <class State, class Counter, class Body>
constexpr expr::fold_mistake check_fold() {
  if constexpr (!std::integral<Counter>) return expr::fold_mistake::range;
  else if constexpr (!expr::is_fold_state<State>) return expr::fold_mistake::initial;
  else
    return expr::check_body<Body, State, decltype(state_values<State>(std::declval<recording&>(), {})),
                            expr::value<Counter>>();
}
}  // namespace weft::detail::simt

namespace weft {
/// In a kernel, a fold runs where it is written, as `t.for_` does.
template <detail::expr::operand First, detail::expr::operand Limit, class State, class Body>
  requires detail::expr::kernel_fold<First, Limit, State, Body>
constexpr auto fold(const First& first, const Limit& limit, const State& initial, [[maybe_unused]] Body body) {
  using namespace detail;
  using counter = expr::arithmetic_type<First, Limit>;
  constexpr expr::fold_mistake found = simt::check_fold<State, counter, Body>();
  const auto range_in = [&](simt::recording& state) {
    return ir::counted_range{scalar_of<counter>, state.lower(first), state.lower(limit)};
  };
  expr::lowering* const owner = simt::owner_of(std::tie(first, limit, initial));
  if constexpr (found != expr::fold_mistake::none) {
    expr::refuse(owner, expr::report_fold<found>);
    if constexpr (found == expr::fold_mistake::initial) return first;
    else return initial;
  } else if constexpr (expr::has_recorded<std::tuple<First, Limit, State>>) {
    simt::recording& state = simt::recording::of(owner);
    const ir::counted_range range = range_in(state);
    return simt::fold_from<State, counter>(state, range, 0, simt::lower_parts<State>(state, initial), body);
  } else {
    // Constants belong to no kernel. The first trip is made apart, since what it returns leads to the recording.
    const auto constants = [](const auto&... each) { return expr::state_of<State>(each...); };
    const auto once = body(std::apply(constants, expr::expressions_of(initial)), weft::cast<counter>(first));
    simt::recording& state = simt::recording::of(simt::owner_of(once));
    const ir::counted_range range = range_in(state);
    auto parts = simt::lower_parts<State>(state, once);
    const auto untouched = simt::lower_parts<State>(state, initial);
    for (std::size_t part = 0; part < parts.size(); ++part)
      parts[part] = ir::select(range.trips != 0, parts[part], untouched[part]);
    return simt::fold_from<State, counter>(state, range, 1, parts, body);
  }
}
}  // namespace weft
