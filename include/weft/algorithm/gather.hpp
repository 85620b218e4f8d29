#pragma once

#include <weft/algorithm/indices.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class T, class Index>
struct gather_step {
  static constexpr name_text name = "gather";

  constexpr void operator()(thread t, in<T> values, in<Index> indices, out<T> output, arg<std::int64_t> first) const {
    const auto i = first + t.global_id.x;
    output[i] = values[indices[i]];
  }
};

template <class T, class Index, class Options>
struct gathering {
  static constexpr name_text name = "gather";
  using parameters = simt::signature<in<T>, in<Index>, out<T>>;

  static void check(const operand& /*values*/, const operand& indices, const operand& output) {
    if (indices.size() != output.size())
      fail("a gather by ", indices.shape(), " indices does not fit an output of ", output.shape());
  }

  static void steps(const stepper& next, const operand& values, const operand& indices, const operand& output) {
    const auto step = [&](std::int64_t first, bits count) {
      next.run<gather_step<T, Index>, Options>(grid(count), values, indices, output, first);
    };
    with_explanation(
        next, [&] { in_launches(output.size(), step); },
        [&] { check_indices(on_host<Index>(indices), values.size(), "values of a gather"); });
  }
};

struct gather_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(never<Arguments...>,
                  "gather takes three buffers or ranges: values, integer indices, and an output of the values' type "
                  "that is not const.");
  }
};

template <class Options, input<1> Values, index_input Indices, output<1> Output>
  requires std::same_as<element_of<Values>, element_of<Output>>
launch launch_for(gather_tag /*tag*/, Options /*options*/, Values&& values, Indices&& indices, Output&& to) {
  return bound<gathering<element_of<Output>, element_of<Indices>, Options>>(
      std::forward<Values>(values), std::forward<Indices>(indices), std::forward<Output>(to));
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD

namespace weft::inline WEFT_BUILD {
/// `gather(values, indices, output)` stores `values[indices[i]]` in `output[i]`. Throws if the last two differ in
/// length, the output overlaps an argument, or an index is out of bounds; in that last case the output's values are
/// unspecified.
inline constexpr detail::algorithms::algorithm<detail::algorithms::gather_tag> gather;
}  // namespace weft::inline WEFT_BUILD
