#pragma once

#include <weft/core/record.hpp>
#include <weft/expr/cast.hpp>
#include <weft/expr/repetition.hpp>

#include <tuple>
#include <type_traits>

namespace weft::detail::expr {
/// A fold's state, or what its body returns, as a tuple.
template <class State>
constexpr auto parts_of(const State& state) {
  if constexpr (is_tuple<State>) return std::apply([](const auto&... each) { return std::tie(each...); }, state);
  else return std::tie(state);
}

/// The opposite: `parts`, in the form that `State` has.
template <class State, class... Parts>
constexpr auto state_of(const Parts&... parts) {
  if constexpr (is_tuple<State>) return std::tuple<Parts...>{parts...};
  else return (parts, ...);
}

template <class State>
inline constexpr bool is_fold_state = operand<State>;
template <class... Parts>
inline constexpr bool is_fold_state<std::tuple<Parts...>> = sizeof...(Parts) > 0 &&
                                                            (operand<std::remove_cvref_t<Parts>> && ...);

template <class... Parts>
inline constexpr bool is_fold_state<final_state<Parts...>> = true;

template <class... Parts>
constexpr auto expressions_of(const final_state<Parts...>& state) {
  return state;
}

template <class State>
constexpr auto expressions_of(const State& state) {
  return std::apply(
      []<class... Parts>(const Parts&... parts) {
        return std::tuple<expression<tree_of<Parts>>...>{
            expression<tree_of<Parts>>{operand_traits<Parts>::tree(parts)}...};
      },
      parts_of(state));
}

template <class State>
using expressions_in = decltype(expressions_of(std::declval<const State&>()));

template <class State, class Part>
using part_type = typename std::tuple_element_t<Part::value, expressions_in<State>>::value_type;

/// Calls `visit` with an `integral_constant` for each part of `State`.
template <class State>
constexpr auto with_parts(auto visit) {
  return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    return visit(std::integral_constant<std::size_t, Is>{}...);
  }(std::make_index_sequence<std::tuple_size_v<expressions_in<State>>>{});
}

/// What the body of a fold in a pipeline is called with.
template <class Body, class State>
constexpr auto state_names() {
  return with_parts<State>([]<class... Parts>(Parts...) {
    return state_of<State>(expression<variable<Body, part_type<State, Parts>, Parts::value>>{}...);
  });
}

template <class Body, class State, class Counter>
using counter_name = expression<variable<Body, Counter, std::tuple_size_v<expressions_in<State>>>>;

enum class fold_mistake : std::uint8_t { none, range, initial, parameters, reported, shape, narrowing };

constexpr fold_mistake of_call(call_mistake found) {
  if (found == call_mistake::none) return fold_mistake::none;
  return found == call_mistake::parameters ? fold_mistake::parameters : fold_mistake::reported;
}

template <fold_mistake Found>
constexpr void report_fold() {
  static_assert(Found != fold_mistake::range,
                "A fold counts in integers; count the steps, and compute a float from the counter.");
  static_assert(Found != fold_mistake::initial,
                "The state of a fold is a number or an expression, or a flat std::tuple of them; only a kernel can "
                "fold records.");
  static_assert(Found != fold_mistake::parameters,
                "The body of a fold takes the state and the counter; write [](auto state, auto k) { return ...; }.");
  static_assert(Found != fold_mistake::shape,
                "The body of a fold returns the next state: one value, or a std::tuple as long as the initial one.");
  static_assert(Found != fold_mistake::narrowing,
                "A fold computes in the type of its initial state, which could lose what the body returns; give a "
                "wider initial state, or write weft::cast.");
}

/// What the body of a fold returns when it is given names.
template <class State, class Counter, class Body>
using traced_body = std::remove_cvref_t<
    std::invoke_result_t<Body&, decltype(state_names<Body, State>()), counter_name<Body, State, Counter>>>;

template <class State, class Next>
constexpr fold_mistake check_next() {
  if constexpr (!is_fold_state<Next> || is_tuple<Next> != is_tuple<State>) return fold_mistake::shape;
  else if constexpr (std::tuple_size_v<expressions_in<Next>> != std::tuple_size_v<expressions_in<State>>)
    return fold_mistake::shape;
  else
    return with_parts<State>([]<class... Parts>(Parts...) {
      const bool fits = (lossless<part_type<Next, Parts>, part_type<State, Parts>> && ...);
      return fits ? fold_mistake::none : fold_mistake::narrowing;
    });
}

template <class State>
inline constexpr bool has_record = record<State>;
template <class... Parts>
inline constexpr bool has_record<std::tuple<Parts...>> = (record<std::remove_cvref_t<Parts>> || ...);

template <class State>
constexpr auto first_state(const State& initial) {
  return std::apply([](const auto&... each) { return state_of<State>(lifted(each)...); }, parts_of(initial));
}

template <class Counter, class State>
constexpr auto first_trip(const auto& first, const State& initial, auto& body) {
  const auto state = first_state(initial);
  return body(state, weft::cast<Counter>(first));
}

/// Tries the body on what it would be given first: names, or constants if the state holds a record.
template <class First, class State, class Counter, class Body>
constexpr fold_mistake check_body() {
  if constexpr (is_fold_state<State>)
    return of_call(check_call<Body, decltype(state_names<Body, State>()), counter_name<Body, State, Counter>>());
  else if constexpr (has_record<State>)
    return of_call(check_call<Body, const decltype(first_state(std::declval<State>()))&,
                              decltype(weft::cast<Counter>(std::declval<First>()))>());
  else return fold_mistake::initial;
}

template <class First, class State, class Counter, class Body>
constexpr fold_mistake check_fold() {
  if constexpr (!std::integral<Counter>) return fold_mistake::range;
  else if constexpr (constexpr auto found = check_body<First, State, Counter, Body>(); found != fold_mistake::none)
    return found;
  else if constexpr (!is_fold_state<State>) return fold_mistake::initial;
  else return check_next<State, traced_body<State, Counter, Body>>();
}

/// Whether a fold belongs to a kernel. With constants for all else, only what its body returns can show that.
template <class First, class Limit, class State, class Body, class Counter = arithmetic_type<First, Limit>>
concept kernel_fold =
    has_recorded<std::tuple<First, Limit, State>> ||
    (check_body<First, State, Counter, Body>() == fold_mistake::none &&
     ((is_fold_state<State> && has_recorded<traced_body<State, Counter, Body>>) ||
      (has_record<State> && has_recorded<decltype(first_trip<Counter>(std::declval<First>(), std::declval<State>(),
                                                                      std::declval<Body&>()))>)));
}  // namespace weft::detail::expr

namespace weft {
/// The state after `state = body(state, k)` for each integer `k` from `first` to below `limit`, which may differ from
/// row to row. The state has the type of `initial`, and may be a `std::tuple`. The loop runs once however often its
/// result is used, and only on the rows that use it.
template <detail::expr::operand First, detail::expr::operand Limit, class State, class Body>
  requires(!detail::expr::kernel_fold<First, Limit, State, Body>)
constexpr auto fold(const First& first, const Limit& limit, const State& initial,
                    Body body) {  // NOLINT(performance-unnecessary-value-param): it may be mutable
  using namespace detail::expr;
  constexpr fold_mistake found = check_fold<First, State, arithmetic_type<First, Limit>, Body>();
  static_cast<void>(&report_fold<found>);
  if constexpr (found == fold_mistake::initial) {
    return first;
  } else if constexpr (found != fold_mistake::none) {
    return initial;
  } else {
    using counter = counter_name<Body, State, arithmetic_type<First, Limit>>;
    const auto next = expressions_of(body(state_names<Body, State>(), counter{}));
    using loop =
        repetition<Body, tree_of<First>, tree_of<Limit>, expressions_in<State>, std::remove_const_t<decltype(next)>>;
    const loop whole{operand_traits<First>::tree(first), operand_traits<Limit>::tree(limit), expressions_of(initial),
                     next};
    return with_parts<State>([&]<class... Parts>(Parts...) {
      if constexpr (is_tuple<State> && loop::holds.nodes <= most_nodes)
        return final_state(bounded(final_part<loop, Parts::value, part_type<State, Parts>>{whole})...);
      else return state_of<State>(bounded(final_part<loop, Parts::value, part_type<State, Parts>>{whole})...);
    });
  }
}
}  // namespace weft
