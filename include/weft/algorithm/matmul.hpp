#pragma once

#include <weft/algorithm/algorithm.hpp>
#include <weft/algorithm/product_steps.hpp>
#include <weft/cpu/product.hpp>

#include <mutex>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class T, bool LeftTurned, bool RightTurned, class Options, class Epilogue, class... Extras>
struct multiplication {
  static constexpr name_text name = "matmul";
  using parameters = simt::signature<in<T, 2>, in<T, 2>, out<T, 2>, Extras...>;
  static constexpr std::size_t in_place = 3;
  using given_options = Options;

  static void check(const operand& a, const operand& b, const operand& c, const auto&... extras) {
    const sides left(a, LeftTurned), right(b, RightTurned);
    if (left.columns != right.rows) fail("a matrix of ", left.text(), " cannot be multiplied by one of ", right.text());
    if (!c.has_shape(left.rows, right.columns))
      fail("the product of matrices of ", left.text(), " and ", right.text(), " does not fit one of ", c.shape());
    (check_extra(c, extras), ...);
  }

  static void steps(const stepper& next, const operand& a, const operand& b, const operand& c, const auto&... extras) {
    if (c.size() == 0) return;
    const bits depth = sides(a, LeftTurned).columns, count = pieces(c.columns, panel_columns<T>);
    constexpr bits most_padding = 1 << 24;  // the panels of a long, narrow factor would be mostly that
    if (next.is_on_opencl_processor() && count * depth * panel_columns<T> <= b.size() + most_padding) {
      using step = multiply_tiles<T, LeftTurned, Epilogue, Extras...>;
      const operand panels = next.scratch<T>(count * depth * step::width);
      next.run<pack_panels<T, RightTurned>, options<false, true>, reach::drivers>(grid(count, depth).group(1), b,
                                                                                  panels);
      next.run<step, mode, reach::drivers>(grid(pieces(c.rows, step::height), count).group(1), a, panels, c, extras...);
      return;
    }
    const auto in_squares = [&]<int Side>() {
      using step = multiply_squares<T, Side, LeftTurned, RightTurned, Epilogue, Extras...>;
      const grid threads(pieces(c.columns, step::side) * step::across, pieces(c.rows, step::side) * step::across);
      next.run<step, mode, reach::drivers>(threads.group(step::across, step::across), a, b, c, extras...);
    };
    // Large squares read half as much for each product, but doubles would not fit the registers.
    // Where a driver unrolls none of their loops, each step of the depth takes about a hundred iterations.
    if constexpr (std::same_as<T, float>)
      if ((c.rows / 128) * (c.columns / 128) >= next.compute_units() && depth <= next.limits().longest_loop / 128)
        return in_squares.template operator()<8>();
    in_squares.template operator()<4>();
  }

  static ir::thread_fault on_cpu(const ir::launch_frame& frame) {
    const host_matrix<T> a(frame, 0), b(frame, 1), c(frame, 2);
    if (c.rows == 0 || c.columns == 0) return {};
    std::mutex mutex;
    ir::thread_fault lowest;  // whose threads are the elements of `c`
    const auto take = [&](const T* done, std::size_t top, std::size_t left, std::size_t rows, std::size_t columns) {
      if constexpr (std::same_as<Epilogue, unchanged>) {
        for (std::size_t i = 0; i < rows; ++i)
          std::memcpy(c.start + (top + i) * c.stride + left, done + i * pitch, columns * sizeof(T));
      } else if (ir::thread_fault fault = finish(frame, done, {rows, columns, pitch, top, left}); fault.happened()) {
        fault.thread = (top + fault.thread / columns) * c.columns + left + fault.thread % columns;
        const std::lock_guard lock(mutex);
        if (fault.thread < lowest.thread) lowest = fault;
      }
    };
    const typename cpu::product_block<T>::factor first{a.start, a.stride, LeftTurned},
        second{b.start, b.stride, RightTurned};
    cpu::product<T> work({first, second, c.rows, c.columns, LeftTurned ? a.rows : a.columns, c.start, c.stride}, take);
    work.run(static_cast<T*>(take_host_block(work.room(), sizeof(T), false)->host_address));
    if (lowest.happened())
      fail(describe_cause({}, lowest), ", at element (", lowest.thread / c.columns, ", ", lowest.thread % c.columns,
           ") in the epilogue of matmul");
    return {};
  }

 private:
  using finisher = finish_rows<T, Epilogue, Extras...>;
  using mode = needed_checks<finisher, Options>;
  static constexpr std::size_t pitch = cpu::product_block<T>::pitch;

  /// The finisher's arguments are `done` and `own`, and then the product's from the third on.
  static ir::thread_fault finish(const ir::launch_frame& whole, const T* done, const std::array<bits, 5>& own) {
    constexpr ir::parameter last = parameters::parameters.back();
    constexpr unsigned skipped = parameters::parameters[2].slot, shared = last.slot + last.slots - skipped;
    bits scalars[5 + shared];
    std::copy_n(whole.scalars + skipped, shared, std::copy(own.begin(), own.end(), scalars));
    void* arrays[4 + sizeof...(Extras)] = {const_cast<T*>(done)};
    std::copy_n(whole.arrays + 2, 1 + sizeof...(Extras), arrays + 3);
    const ir::extents size{static_cast<std::uint32_t>(own[1]), static_cast<std::uint32_t>(own[0]), 1};
    return simt::program_of<finisher::name, finisher, mode, reach::cpu>::get()->run({size, {}, scalars, arrays});
  }
};

struct matmul_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(never<Arguments...>,
                  "matmul takes three weft::matrix of float or of double, of which the first two may be "
                  "weft::transposed and the third is not const; then perhaps a lambda that captures nothing, and a "
                  "number, a range or a matrix for each of its parameters after the first.");
  }
};

template <class Options, factor A, factor B, output<2> C, class Epilogue = unchanged, extra... Extras>
  requires of_one_float_type<C, stored_as<A>, stored_as<B>> &&
           function_of<Epilogue, element_of<C>, element_of<Extras>...>
launch launch_for(matmul_tag /*tag*/, Options /*options*/, const A& a, const B& b, C&& c, Epilogue /*epilogue*/ = {},
                  Extras&&... extras) {
  return bound<multiplication<element_of<C>, is_transposed<A>, is_transposed<B>, Options, Epilogue,
                              typename extra_for<Extras>::type...>>(stored(a), stored(b), c,
                                                                    std::forward<Extras>(extras)...);
}

template <factor A, factor B, output<2> C, class Epilogue, extra... Extras>
  requires of_one_float_type<C, stored_as<A>, stored_as<B>> &&
           failed_function_of<Epilogue, element_of<C>, element_of<Extras>...>
launch launch_for(matmul_tag /*tag*/, auto /*options*/, const A& /*a*/, const B& /*b*/, C&& /*c*/,
                  Epilogue /*epilogue*/, Extras&&... /*extras*/) {
  return {};
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD

namespace weft::inline WEFT_BUILD {
/// `matmul(a, b, c)` stores the product of `a` and `b` in `c`. `matmul(a, b, c, epilogue, extras...)` stores what
/// `epilogue` makes of each element and of the extras at its place. Throws if the shapes differ, or `c` overlaps a
/// factor.
inline constexpr detail::algorithms::algorithm<detail::algorithms::matmul_tag> matmul;
}  // namespace weft::inline WEFT_BUILD
