#pragma once

#include <weft/core/error.hpp>
#include <weft/expr/node.hpp>

#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail::expr {
// A check sits in a function of its own where it can: its message then comes once, however often the mistake is met,
// and Clang, which gives up on a class whose own static_assert fails, reports nothing further.
template <bool HasValue>
constexpr void require_value() {
  static_assert(
      HasValue,
      "A weft expression has no value yet for a native if, ?: or function to use; write "
      "weft::if_else(condition, a, b), weft's functions and weft::view(table)[index], and declare names auto.");
}

template <bool HasValue>
constexpr void require_value_in_kernel() {
  static_assert(HasValue,
                "A kernel's value is not known when a native if, loop, ?: or function runs; write t.if_, t.while_, "
                "t.for_, weft::if_else and weft's functions, and declare names auto, with t.var if they change.");
}

/// Has a check instantiated but not called. Clang cannot evaluate a function whose `static_assert` has failed, and
/// would go on to report that the kernel is not a constant.
constexpr void refuse(lowering* state, void (* /*check*/)()) {
  if (state != nullptr) state->refused = true;
}

template <class Node>
constexpr void refuse_conversion([[maybe_unused]] const Node& node) {
  if constexpr (is_recorded<Node>) refuse(node.owner, require_value_in_kernel<never<Node>>);
  else require_value<never<Node>>();
}

template <bool IsVariable>
constexpr void require_variable() {
  static_assert(IsVariable,
                "Only a variable, and an element that is written out in place, can be assigned to; write auto v = "
                "t.var(initial), or a[i] = value.");
}

template <class T>
constexpr void require_computable() {
  static_assert(element<T>,
                "weft computes on bool, characters, integers of up to 64 bits, enums, float and double; convert the "
                "value to one of them.");
}
}  // namespace weft::detail::expr

namespace weft {
/// A computation that has not run yet: what a lambda's parameters are, and what operators on them give. It holds its
/// operands by value. Name it with `auto`; `value_type` is the type of what it computes.
template <class Node>
struct [[nodiscard]] expression {
  using value_type = typename Node::type;
  Node node;

  // NOLINTBEGIN(google-explicit-constructor): these exist to explain every attempt to use the value
  template <std::same_as<bool> Bool>
  constexpr operator Bool() const {
    detail::expr::refuse_conversion(node);
    return false;
  }
  // Not for an array expression, or `buffer<T>{values}` would take it for one element.
  constexpr operator value_type() const
    requires(Node::holds.columns == 0)
  {
    detail::expr::refuse_conversion(node);
    return {};
  }
  // NOLINTEND(google-explicit-constructor)
};
}  // namespace weft

namespace weft::detail::expr {
/// Gives the tree of anything that can stand in an expression. Buffers add a specialisation.
template <class T>
struct operand_traits {};

template <class Node>
struct operand_traits<expression<Node>> {
  static constexpr const Node& tree(const expression<Node>& operand) { return operand.node; }
};

/// What an operation in a kernel gives.
template <element T>
struct value : expression<recorded<T>> {
  using weft_type = T;

  constexpr value(lowering& state, ir::value made) : expression<recorded<T>>{{&state, made.index}} {}
  constexpr value(const value&) = default;
  // NOLINTBEGIN(misc-unconventional-assign-operator, cert-oop54-cpp)
  constexpr void operator=(const value& /*other*/) const { refuse(this->node.owner, require_variable<never<T>>); }
  constexpr void operator=(const auto& /*other*/) const { refuse(this->node.owner, require_variable<never<T>>); }
  // NOLINTEND(misc-unconventional-assign-operator, cert-oop54-cpp)

  [[nodiscard]] constexpr const recorded<T>& weft_now() const { return this->node; }
};

template <class T>
  requires requires(const T& given) { given.weft_now(); }
struct operand_traits<T> {
  static constexpr recorded<typename T::weft_type> tree(const T& operand) { return operand.weft_now(); }
};

template <class T>
concept plain_value = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <plain_value T>
struct operand_traits<T> {
  static_assert((require_computable<T>(), true));
  using type = std::conditional_t<element<T>, T, double>;
  static constexpr literal<type> tree(T operand) { return {static_cast<type>(operand)}; }
};

/// An expression, a buffer or a plain value.
template <class T>
concept operand = requires(const T& given) { operand_traits<T>::tree(given); };

/// Operands that C++'s own operators do not take.
template <class... Ts>
concept lazy_operands = (!plain_value<Ts> || ...) && (operand<Ts> && ...);

template <operand T>
using tree_of = std::remove_cvref_t<decltype(operand_traits<T>::tree(std::declval<const T&>()))>;

template <operand T>
using type_of = typename tree_of<T>::type;

/// A number as an expression, so that operators on it follow weft's rules; anything else as it is.
template <class T>
constexpr decltype(auto) lifted(const T& given) {
  if constexpr (plain_value<T>) return expression<tree_of<T>>{operand_traits<T>::tree(given)};
  else return given;
}

template <class T>
inline constexpr bool is_tuple = false;
template <class... Ts>
inline constexpr bool is_tuple<std::tuple<Ts...>> = true;

/// Whether something, or a part of a tuple, belongs to a kernel.
template <class T>
inline constexpr bool has_recorded = requires { typename std::remove_cvref_t<T>::weft_type; };
template <class... Ts>
inline constexpr bool has_recorded<std::tuple<Ts...>> = (has_recorded<std::remove_cvref_t<Ts>> || ...);

/// The most nodes in a tree. Lowering recurses once for each level, and compilers stop at a depth of 512.
inline constexpr std::size_t most_nodes = 800;

template <bool Fits>
constexpr void require_small() {
  static_assert(Fits,
                "This expression has over 800 nodes, because a value that is used twice is copied; share it with "
                "weft::let(value, [](auto name) { return ...; }).");
}

/// `node` as an expression, unless it is too large.
template <class Node>
constexpr auto bounded(Node node) {
  require_small<Node::holds.nodes <= most_nodes>();
  if constexpr (Node::holds.nodes <= most_nodes) return expression<Node>{std::move(node)};
  else return expression<literal<typename Node::type>>{};
}

/// The kernel that an operand belongs to; null if none has one.
template <class First, class... Rest>
constexpr lowering* owner_among([[maybe_unused]] const First& first, [[maybe_unused]] const Rest&... rest) {
  if constexpr (is_recorded<tree_of<First>>) return first.node.owner;
  else if constexpr (sizeof...(Rest) > 0) return owner_among(rest...);
  else return nullptr;
}

template <element T, auto Rule, operand... Operands>
constexpr auto apply(const Operands&... operands) {
  if constexpr ((is_recorded<tree_of<Operands>> || ...)) {
    lowering& state = *owner_among(operands...);
    const ir::value values[] = {lower_now(state, operand_traits<Operands>::tree(operands))...};
    if constexpr (sizeof...(Operands) == 1) return value<T>(state, Rule(scalar_of<T>, values[0]));
    else if constexpr (sizeof...(Operands) == 2) return value<T>(state, Rule(scalar_of<T>, values[0], values[1]));
    else return value<T>(state, Rule(scalar_of<T>, values[0], values[1], values[2]));
  } else {
    using tuple = boost::hana::basic_tuple<tree_of<Operands>...>;
    return bounded(application<T, Rule, tree_of<Operands>...>{tuple{operand_traits<Operands>::tree(operands)...}});
  }
}
}  // namespace weft::detail::expr
