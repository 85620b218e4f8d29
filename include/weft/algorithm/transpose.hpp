#pragma once

#include <weft/algorithm/algorithm.hpp>
#include <weft/kernel/vectors/matrices.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// A group turns a square through shared memory, so that it both reads and writes along rows.
template <class T>
struct transpose_squares {
  static constexpr name_text name = "transpose";
  static constexpr int side = 32, height = 4;

  constexpr void operator()(thread t, in<T, 2> from, out<T, 2> to) const {
    const auto x = t.local_id.x, left = t.group_id.x * side, top = t.group_id.y * side;
    auto square = t.shared<T, side, side + 1>();  // the spare column puts a column's elements in different banks
    t.for_(t.local_id.y, side, height, [&](auto y) {
      t.if_(top + y < from.rows() && left + x < from.columns(), [&] { square(y, x) = from(top + y, left + x); });
    });
    t.barrier();
    t.for_(t.local_id.y, side, height, [&](auto y) {
      t.if_(left + y < to.rows() && top + x < to.columns(), [&] { to(left + y, top + x) = square(x, y); });
    });
  }
};

template <class T>
struct transposition {
  static constexpr name_text name = "transpose";
  using parameters = simt::signature<in<T, 2>, out<T, 2>>;

  static void check(const operand& from, const operand& to) {
    if (!to.has_shape(from.columns, from.rows))
      fail("the transpose of a matrix of ", from.shape(), " does not fit one of ", to.shape());
  }

  static void steps(const stepper& next, const operand& from, const operand& to) {
    using step = transpose_squares<T>;
    const grid threads(rounded_up(from.columns, step::side), pieces(from.rows, step::side) * step::height);
    next.run<step>(threads.group(step::side, step::height), from, to);
  }
};

struct transpose_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(never<Arguments...>,
                  "transpose takes two weft::matrix of one element type, of which the second is not const.");
  }
};

template <input<2> From, output<2> To>
  requires std::same_as<element_of<From>, element_of<To>>
launch launch_for(transpose_tag /*tag*/, auto /*options*/, From&& from, To&& to) {
  return bound<transposition<element_of<To>>>(from, to);
}

struct transposer : algorithm<transpose_tag> {
  template <class... Arguments>
  constexpr auto operator()(Arguments&&... arguments) const {
    if constexpr (sizeof...(Arguments) == 1 && (vectors::shaped<std::remove_cvref_t<Arguments>> && ...))
      return vectors::turned(arguments...);
    else algorithm::operator()(std::forward<Arguments>(arguments)...);
  }
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD

namespace weft::inline WEFT_BUILD {
/// `transpose(from, to)` stores `from(i, j)` in `to(j, i)`. Throws if the shapes differ, or the two overlap.
/// `transpose(m)` gives the transpose of a small matrix, such as a `float3x3`.
inline constexpr detail::algorithms::transposer transpose;
}  // namespace weft::inline WEFT_BUILD
