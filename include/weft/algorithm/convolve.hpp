#pragma once

#include <weft/algorithm/algorithm.hpp>
#include <weft/algorithm/convolve_cpu.hpp>
#include <weft/algorithm/convolve_step.hpp>

#include <climits>

namespace weft::detail::algorithms {
WEFT_OUTLINE inline void check_convolution(const operand& input, bits height, bits width, const operand& output,
                                           border outside) {
  if (!output.has_shape(input.rows, input.columns))
    fail("the convolution of ", input.shape(), " elements does not fit an output of ", output.shape());
  if (outside > border::wrap) fail("there is no weft::border with the number ", to_bits(outside));
  constexpr bits most = INT_MAX - 8;  // a thread may look past the last row
  if (input.rows + height > most || input.columns + width > most)
    fail("a convolution of ", input.shape(), " elements with a filter of ", height, " x ", width,
         " passes the limit of ", most, " along one side");
}

inline namespace WEFT_BUILD {
template <class T, unsigned Dimensions>
struct convolution {
  static constexpr name_text name = "convolve";
  using parameters = simt::signature<in<T, Dimensions>, in<T, Dimensions>, out<T, Dimensions>, arg<border>>;
  static constexpr int rows_at_once = Dimensions == 1 ? 1 : 4;

  static void check(const operand& input, const operand& filter, const operand& output, border outside) {
    check_convolution(input, filter.rows, filter.columns, output, outside);
  }

  static void steps(const stepper& next, const operand& input, const operand& filter, const operand& output,
                    border outside) {
    const auto shaped = [](const operand& array) {
      return Dimensions == 1 ? array.as_matrix(1, array.columns) : array;
    };
    convolve_step<T, rows_at_once>::run(next, shaped(input), shaped(filter), shaped(output), outside);
  }

  static ir::thread_fault on_cpu(const ir::launch_frame& frame) {
    const auto shaped = [&](std::size_t i) {
      if constexpr (Dimensions == 1) return std::array<bits, 3>{1, frame.scalars[i], 0};
      else return std::array{frame.scalars[3 * i], frame.scalars[3 * i + 1], frame.scalars[3 * i + 2]};
    };
    const auto [rows, columns, stride] = shaped(0);
    const auto [height, width, filter_stride] = shaped(1);
    host_convolution<T, rows_at_once>{static_cast<const T*>(frame.arrays[0]),
                                      static_cast<T*>(frame.arrays[2]),
                                      rows,
                                      columns,
                                      stride,
                                      shaped(2)[2],
                                      from_bits<border>(frame.scalars[parameters::parameters[3].slot]),
                                      {frame.arrays[1], height, width, filter_stride}}
        .run();
    return {};
  }
};

template <class T>
struct separable_convolution {
  static constexpr name_text name = "convolve";
  using parameters = simt::signature<in<T, 2>, in<T>, in<T>, out<T, 2>, arg<border>>;

  static void check(const operand& image, const operand& down, const operand& across, const operand& output,
                    border outside) {
    check_convolution(image, down.size(), across.size(), output, outside);
  }

  static void steps(const stepper& next, const operand& image, const operand& down, const operand& across,
                    const operand& output, border outside) {
    const operand between = next.scratch<T>(image.size()).as_matrix(image.rows, image.columns);
    convolve_step<T, 4>::run(next, image, down.as_matrix(down.size(), 1), between, outside);
    convolve_step<T, 4>::run(next, between, across.as_matrix(1, across.size()), output, outside);
  }

  static ir::thread_fault on_cpu(const ir::launch_frame& frame) {
    const auto given = [&](std::size_t i, std::size_t k = 0) {
      return frame.scalars[parameters::parameters[i].slot + k];
    };
    const turned_filter<T> across(frame.arrays[2], 1, given(2), 0);
    host_convolution<T, 4>{static_cast<const T*>(frame.arrays[0]),
                           static_cast<T*>(frame.arrays[3]),
                           given(0),
                           given(0, 1),
                           given(0, 2),
                           given(3, 2),
                           from_bits<border>(given(4)),
                           {frame.arrays[1], given(1), 1, 1},
                           &across}
        .run();
    return {};
  }
};

struct convolve_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(
        never<Arguments...>,
        "convolve takes an input, a filter, an output that is not const, and perhaps a weft::border; give "
        "three ranges, three weft::matrix, or two ranges as the filter of a matrix, all of float or all of double.");
  }
};

template <simt::argument Input, unsigned Dimensions = simt::argument_traits<Input>::dimensions, class Filter,
          class Output>
  requires(Dimensions > 0) && input<Filter, Dimensions> && output<Output, Dimensions> &&
          of_one_float_type<Input, Filter, Output>
launch launch_for(convolve_tag /*tag*/, auto /*options*/, Input&& from, Filter&& filter, Output&& to,
                  border outside = border::zero) {
  return bound<convolution<element_of<Output>, Dimensions>>(std::forward<Input>(from), std::forward<Filter>(filter),
                                                            std::forward<Output>(to), outside);
}

template <input<2> Image, input<1> Down, input<1> Across, output<2> Output>
  requires of_one_float_type<Image, Down, Across, Output>
launch launch_for(convolve_tag /*tag*/, auto /*options*/, Image&& image, Down&& down, Across&& across, Output&& to,
                  border outside = border::zero) {
  return bound<separable_convolution<element_of<Output>>>(image, std::forward<Down>(down), std::forward<Across>(across),
                                                          to, outside);
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail::algorithms

namespace weft::inline WEFT_BUILD {
/// `convolve(input, filter, output[, border])` stores in `output[i]` the sum of `filter[k] * input[i + centre - k]`,
/// where `centre` is `(filter.size() - 1) / 2`. Three matrices are convolved so along both sides. `convolve(image,
/// down, across, output[, border])` takes the filter `down[i] * across[j]`, in two quicker passes. Throws if the output
/// has another shape than the input, or overlaps an argument.
inline constexpr detail::algorithms::algorithm<detail::algorithms::convolve_tag> convolve;
}  // namespace weft::inline WEFT_BUILD
