// The lambdas that users give an algorithm.
#pragma once

#include <weft/algorithm/recipe.hpp>
#include <weft/expr/callable.hpp>
#include <weft/expr/floats.hpp>
#include <weft/expr/math.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
struct unchanged {
  constexpr auto operator()(const auto& element) const { return element; }
};

template <class Function, class... Types>
inline constexpr expr::call_mistake mistake_in = expr::check_call<const Function, expr::value<Types>...>();

/// It is recorded during compilation, and so captures nothing.
template <class Function, class... Types>
concept function_of = std::is_empty_v<Function> && std::default_initializable<Function> &&
                      mistake_in<Function, Types...> == expr::call_mistake::none;

/// The compiler has reported its error. An overload that takes it and does nothing keeps a second message away.
template <class Function, class... Types>
concept failed_function_of =
    std::is_empty_v<Function> && mistake_in<Function, Types...> == expr::call_mistake::reported;

template <class Function, class... Types>
using result_of = simt::plain_of<std::invoke_result_t<const Function&, expr::value<Types>...>>;

/// Whether it divides integers, or indexes a vector or a field.
constexpr bool has_lambdas_fault(ir::table_view code) {
  for (const ir::instruction& each : code)
    if (const auto why = ir::cause::of(each.immediate).what;
        each.op == opcode::check && (why == ir::cause::zero_divisor || why == ir::cause::field))
      return true;
  return false;
}

/// A step's own indices are in bounds, so it needs its checks only if a user's lambda in it may fault.
template <class Step, class Options>
using needed_checks =
    options<Options::fast_math,
            Options::unchecked || !has_lambdas_fault(simt::written_by<simt::kernel_body<Step>>::view)>;
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
