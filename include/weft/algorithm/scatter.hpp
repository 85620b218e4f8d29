// Off the CPU, the values that want a place claim it with their positions, and then the highest stores.
#pragma once

#include <weft/algorithm/indices.hpp>
#include <weft/kernel/atomic.hpp>

#include <cstring>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// Only the places that are wanted are cleared, so the work does not grow with the output.
template <class Index, bool Clears>
struct scatter_claims {
  static constexpr auto name = name_for<Clears>("scatter_clear", "scatter_claim");

  constexpr void operator()(thread t, in<Index> indices, inout<int> claims, arg<std::int64_t> first) const {
    const auto place = indices[first + t.global_id.x];
    if constexpr (Clears) weft::atomic_store(claims[place], 0);
    else weft::atomic_max(claims[place], t.global_id.x);
  }
};

template <class T, class Index>
struct scatter_stores {
  static constexpr name_text name = "scatter_store";

  constexpr void operator()(thread t, in<T> values, in<Index> indices, in<int> claims, inout<T> output,
                            arg<std::int64_t> first) const {
    const auto i = first + t.global_id.x;
    const auto place = indices[i];
    t.if_(claims[place] == t.global_id.x, [&] { output[place] = values[i]; });
  }
};

template <class T, class Index, class Options>
struct scattering {
  static constexpr name_text name = "scatter";
  using parameters = simt::signature<in<T>, in<Index>, inout<T>>;
  static constexpr const char* places = "elements of a scatter's output";

  static void check(const operand& values, const operand& indices, const operand& /*output*/) {
    if (values.size() != indices.size())
      fail("a scatter of ", values.shape(), " values cannot take ", indices.shape(), " indices");
  }

  static void steps(const stepper& next, const operand& values, const operand& indices, const operand& output) {
    using trusting = options<false, true>;
    const operand claims = next.scratch<int>(values.size() == 0 ? 0 : output.size());
    const auto clear = [&](std::int64_t first, bits count) {
      next.run<scatter_claims<Index, true>, Options, reach::drivers>(grid(count), indices, claims, first);
    };
    with_explanation(
        next, [&] { in_launches(values.size(), clear); },
        [&] { check_indices(on_host<Index>(indices), output.size(), places); });
    in_launches(values.size(), [&](std::int64_t first, bits count) {
      if (first != 0) clear(first, count);
      next.run<scatter_claims<Index, false>, trusting, reach::drivers>(grid(count), indices, claims, first);
      next.run<scatter_stores<T, Index>, trusting, reach::drivers>(grid(count), values, indices, claims, output, first);
    });
  }

  /// One thread in order is several times as quick as claims are.
  static ir::thread_fault on_cpu(const ir::launch_frame& frame) {
    const auto values = host_range<const T>(frame, 0);
    const auto indices = host_range<const Index>(frame, 1);
    const auto output = host_range<T>(frame, 2);
    if constexpr (!Options::unchecked) check_indices(indices, output.size(), places);
    if constexpr (element<T>) {
      for (std::size_t i = 0; i < values.size(); ++i) output[to_bits(indices[i])] = values[i];
    } else {  // as in a kernel, a record's other bytes stay as they are
      described<T>::type.each_leaf([&](scalar type, std::uint32_t offset) {
        for (std::size_t i = 0; i < values.size(); ++i)
          std::memcpy(reinterpret_cast<char*>(&output[to_bits(indices[i])]) + offset,
                      reinterpret_cast<const char*>(&values[i]) + offset, size_of(stored_type(type)));
      });
    }
    return {};
  }
};

struct scatter_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(never<Arguments...>,
                  "scatter takes three buffers or ranges: values, integer indices, and an output of the values' type "
                  "that is not const.");
  }
};

template <class Options, input<1> Values, index_input Indices, output<1> Output>
  requires std::same_as<element_of<Values>, element_of<Output>>
launch launch_for(scatter_tag /*tag*/, Options /*options*/, Values&& values, Indices&& indices, Output&& to) {
  return bound<scattering<element_of<Output>, element_of<Indices>, Options>>(
      std::forward<Values>(values), std::forward<Indices>(indices), std::forward<Output>(to));
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD

namespace weft::inline WEFT_BUILD {
/// `scatter(values, indices, output)` stores `values[i]` in `output[indices[i]]`. Of equal indices the last wins, and
/// the other elements keep their values. Throws, and changes nothing, if the first two differ in length, the output
/// overlaps an argument, or an index is out of bounds.
inline constexpr detail::algorithms::algorithm<detail::algorithms::scatter_tag> scatter;
}  // namespace weft::inline WEFT_BUILD
