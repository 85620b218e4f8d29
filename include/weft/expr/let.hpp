#pragma once

#include <weft/expr/callable.hpp>
#include <weft/expr/expression.hpp>

#include <tuple>

namespace weft::detail::expr {
/// The names that are bound at some point of a tree. A name is the type of the lambda that takes it.
template <class Name, class Outer>
struct scope {
  using function = typename Outer::function;
  const ir::value* bound;  ///< one for each of its parameters
  const Outer& outer;
};

/// In a kernel, a lambda is given names only to learn the type that it returns.
template <class Name, class Function>
constexpr const ir::value* look_up(const outermost<Function>& /*names*/) {
  require_own_name<std::same_as<Function, in_kernel>>();
  return nullptr;
}

template <class Name, class Inner, class Outer>
constexpr const ir::value* look_up(const scope<Inner, Outer>& names) {
  if constexpr (std::same_as<Name, Inner>) return names.bound;
  else return look_up<Name>(names.outer);
}

template <class Name, element T, std::size_t Index = 0>
struct variable {
  using type = T;
  static constexpr census holds{.nodes = 1, .names = 1};

  constexpr void collect(collector& /*out*/) const {}
  static constexpr ir::value lower(lowering& state, const auto& names) {
    const ir::value* const bound = look_up<Name>(names);
    return bound != nullptr ? bound[Index] : state.into.constant(T{});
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
    const ir::value bound = Value::lower(state, names);
    return Body::lower(state, scope<Name, Outer>{&bound, names});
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
  constexpr auto found = detail::expr::check_call<Body, name>();
  static_assert(found != detail::expr::call_mistake::parameters,
                "weft::let takes a lambda of one parameter, declared auto.");
  if constexpr (found != detail::expr::call_mistake::none) return value;
  else if constexpr (detail::expr::has_recorded<std::tuple<Value, std::invoke_result_t<Body&, name>>>)
    return body(value);
  else return detail::expr::bind<Body>(detail::expr::operand_traits<Value>::tree(value), body(name{}));
}
}  // namespace weft
