// C++'s operators on expressions and buffers, with C++'s result types.
#pragma once

#include <weft/expr/promotion.hpp>
#include <weft/ir/rules/arithmetic.hpp>
#include <weft/ir/rules/comparison.hpp>
#include <weft/ir/rules/division.hpp>
#include <weft/ir/rules/logic.hpp>

namespace weft::detail::expr {
template <auto Rule, class... Operands>
constexpr auto arithmetic(const Operands&... operands) {
  return apply<arithmetic_type<Operands...>, Rule>(operands...);
}

template <auto Rule, class T, class... Operands>
constexpr auto on_integers(const Operands&... operands) {
  if constexpr ((std::floating_point<type_of<Operands>> || ...)) {
    refuse(owner_among(operands...), require_integers<Operands...>);
    return expression<literal<T>>{};
  } else {
    return apply<T, Rule>(operands...);
  }
}

template <auto Rule, class... Operands>
constexpr auto bitwise(const Operands&... operands) {
  return on_integers<Rule, arithmetic_type<Operands...>>(operands...);
}

template <opcode Op, bool Negated>
constexpr ir::value relate(scalar /*type*/, ir::value a, ir::value b) {
  const ir::value holds = ir::compare(Op, a, b);
  return Negated ? !holds : holds;
}

template <opcode Op, bool Negated = false, class A, class B>
constexpr auto relation(const A& a, const B& b) {
  static_assert(element<choice_type<A, B>>);
  return apply<bool, relate<Op, Negated>>(a, b);
}

constexpr ir::value negation(scalar /*type*/, ir::value a) { return !ir::truth(a); }
constexpr ir::value conjunction(scalar /*type*/, ir::value a, ir::value b) { return ir::and_then(a, b); }
constexpr ir::value disjunction(scalar /*type*/, ir::value a, ir::value b) { return ir::or_else(a, b); }
}  // namespace weft::detail::expr

namespace weft {
#define WEFT_UNARY(symbol, ...)                \
  template <detail::expr::lazy_operands A>     \
  constexpr auto operator symbol(const A& a) { \
    using namespace detail;                    \
    return expr::__VA_ARGS__(a);               \
  }
#define WEFT_BINARY(symbol, ...)                           \
  template <class A, class B>                              \
    requires detail::expr::lazy_operands<A, B>             \
  constexpr auto operator symbol(const A& a, const B& b) { \
    using namespace detail;                                \
    return expr::__VA_ARGS__;                              \
  }

WEFT_UNARY(+, arithmetic<ir::cast>)
WEFT_UNARY(-, arithmetic<ir::of_one<opcode::negate>>)
WEFT_UNARY(~, bitwise<ir::of_one<opcode::bit_not>>)
WEFT_UNARY(!, apply<bool, expr::negation>)

WEFT_BINARY(+, arithmetic<ir::of_two<opcode::add>>(a, b))
WEFT_BINARY(-, arithmetic<ir::of_two<opcode::subtract>>(a, b))
WEFT_BINARY(*, arithmetic<ir::of_two<opcode::multiply>>(a, b))
WEFT_BINARY(/, arithmetic<ir::quotient>(a, b))
WEFT_BINARY(%, bitwise<ir::remainder>(a, b))
WEFT_BINARY(&, bitwise<ir::of_two<opcode::bit_and>>(a, b))
WEFT_BINARY(|, bitwise<ir::of_two<opcode::bit_or>>(a, b))
WEFT_BINARY(^, bitwise<ir::of_two<opcode::bit_xor>>(a, b))
WEFT_BINARY(<<, on_integers<ir::shift<opcode::shift_left>, expr::promoted<A>>(a, b))
WEFT_BINARY(>>, on_integers<ir::shift<opcode::shift_right>, expr::promoted<A>>(a, b))

WEFT_BINARY(==, relation<opcode::equal>(a, b))
WEFT_BINARY(!=, relation<opcode::equal, true>(a, b))
WEFT_BINARY(<, relation<opcode::less>(a, b))
WEFT_BINARY(>, relation<opcode::less>(b, a))
WEFT_BINARY(<=, relation<opcode::less_equal>(a, b))
WEFT_BINARY(>=, relation<opcode::less_equal>(b, a))

WEFT_BINARY(&&, apply<bool, expr::conjunction>(a, b))
WEFT_BINARY(||, apply<bool, expr::disjunction>(a, b))

#undef WEFT_UNARY
#undef WEFT_BINARY
}  // namespace weft
