#pragma once

#include <weft/algorithm/algorithm.hpp>
#include <weft/algorithm/folding.hpp>
#include <weft/algorithm/transposed.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class T>
struct weighted_sum {
  using item = T;
  using total = T;
  using later = combination<T, T, simt::plus>;
  static constexpr bool sums_floats = true;

  static constexpr auto add(const auto& sum, const auto& next, const auto& weight) {
    return weft::fma(next, weight, sum);
  }
};

template <class T, bool Turned>
struct vector_product {
  static constexpr name_text name = "matvec";
  using parameters = simt::signature<in<T, 2>, in<T>, out<T>>;

  static void check(const operand& a, const operand& x, const operand& y) {
    const sides left(a, Turned);
    if (left.columns != x.size()) fail("a matrix of ", left.text(), " cannot be multiplied by a vector of ", x.shape());
    if (left.rows != y.size())
      fail("the product of a matrix of ", left.text(), " and a vector does not fit a vector of ", y.shape());
  }

  static void steps(const stepper& next, const operand& a, const operand& x, const operand& y) {
    using fold = folding<weighted_sum<T>, options<false, true>, in<T>>;
    if constexpr (Turned) fold::along_columns(next, a, y, 0, x);
    else fold::along_rows(next, a, y, 0, x);
  }
};

struct matvec_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(
        never<Arguments...>,
        "matvec takes a weft::matrix, a weft::transposed one or a weft::csr_matrix, and two buffers or ranges "
        "of which the second is not const; all are of float, or all of double.");
  }
};

template <factor A, input<1> X, output<1> Y>
  requires of_one_float_type<Y, X, stored_as<A>>
launch launch_for(matvec_tag /*tag*/, auto /*options*/, const A& a, X&& x, Y&& y) {
  return bound<vector_product<element_of<Y>, is_transposed<A>>>(stored(a), std::forward<X>(x), std::forward<Y>(y));
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD

namespace weft::inline WEFT_BUILD {
/// `matvec(a, x, y)` stores the product of the matrix `a` and the vector `x` in `y`. Throws if the shapes differ, or
/// `y` overlaps another argument.
inline constexpr detail::algorithms::algorithm<detail::algorithms::matvec_tag> matvec;
}  // namespace weft::inline WEFT_BUILD
