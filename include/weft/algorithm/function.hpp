// The lambdas that users give an algorithm.
#pragma once

#include <weft/algorithm/recipe.hpp>
#include <weft/expr/floats.hpp>
#include <weft/expr/math.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
struct unchanged {
  constexpr auto operator()(const auto& element) const { return element; }
};

/// It is recorded during compilation, and so captures nothing.
template <class Function, class... Types>
concept function_of = std::is_empty_v<Function> && std::default_initializable<Function> &&
                      std::invocable<const Function&, expr::value<Types>...>;

template <class Function, class... Types>
using result_of = simt::plain_of<std::invoke_result_t<const Function&, expr::value<Types>...>>;

constexpr bool may_divide_by_zero(ir::table_view code) {
  for (const ir::instruction& each : code)
    if (each.op == opcode::check && ir::cause::of(each.immediate).what == ir::cause::zero_divisor) return true;
  return false;
}

/// A step's own indices are in bounds, so it needs its checks only if a user's lambda in it divides integers.
template <class Step, class Options>
using checking_divisions =
    options<Options::fast_math,
            Options::unchecked || !may_divide_by_zero(simt::written_by<simt::kernel_body<Step>>::view)>;
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
