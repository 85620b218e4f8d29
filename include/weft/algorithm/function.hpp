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
