#pragma once

#include <weft/expr/expression.hpp>

#include <tuple>

namespace weft::detail::expr {
/// The names that are bound at some point of a tree. A name is the type of the lambda that takes it.
template <class Name, class Outer>
struct scope {
  using function = typename Outer::function;
  ir::value bound;
  const Outer& outer;
};

template <class Name, class Function>
constexpr ir::value look_up(const outermost<Function>& /*names*/, ir::value missing) {
  require_own_name<never<Name>>();
  return missing;
}

template <class Name, class Inner, class Outer>
constexpr ir::value look_up(const scope<Inner, Outer>& names, ir::value missing) {
  if constexpr (std::same_as<Name, Inner>) return names.bound;
  else return look_up<Name>(names.outer, missing);
}

template <class Name, element T>
struct variable {
  using type = T;
  static constexpr census holds{.nodes = 1};

  constexpr void collect(collector& /*out*/) const {}
  static constexpr ir::value lower(lowering& state, const auto& names) {
    return look_up<Name>(names, state.into.constant(T{}));
  }
};

template <class Name, class Value, class Body>
struct binding {
  using type = typename Body::type;
  static constexpr census holds = census{.nodes = 1} + Value::holds + Body::holds;
  Value value;
  Body body;

  constexpr void collect(collector& out) const {
    value.collect(out);
    body.collect(out);
  }
  template <class Outer>
  static constexpr ir::value lower(lowering& state, const Outer& names) {
    return Body::lower(state, scope<Name, Outer>{Value::lower(state, names), names});
  }
};

template <class Name, class Value, operand Body>
constexpr auto bind(const Value& value, const Body& body) {
  return bounded(binding<Name, Value, tree_of<Body>>{value, operand_traits<Body>::tree(body)});
}

template <class Name, class Value, operand... Bodies>
constexpr auto bind(const Value& value, const std::tuple<Bodies...>& bodies) {
  return std::apply([&](const auto&... body) { return std::tuple{expr::bind<Name>(value, body)...}; }, bodies);
}
}  // namespace weft::detail::expr

namespace weft {
/// What `body` returns when given `value`, which is computed once however often the body uses it. If the body
/// returns a tuple and `value` holds a capture or a view, that is once for each element.
template <detail::expr::operand Value, class Body>
constexpr auto let(const Value& value, Body body) {
  using name = std::conditional_t<detail::expr::is_recorded<detail::expr::tree_of<Value>>, const Value&,
                                  expression<detail::expr::variable<Body, detail::expr::type_of<Value>>>>;
  static_assert(std::invocable<Body&, name>, "weft::let takes a lambda of one parameter, declared auto.");
  if constexpr (detail::expr::is_recorded<detail::expr::tree_of<Value>>) return body(value);
  else if constexpr (std::invocable<Body&, name>)
    return detail::expr::bind<Body>(detail::expr::operand_traits<Value>::tree(value), body(name{}));
  else return value;
}
}  // namespace weft
