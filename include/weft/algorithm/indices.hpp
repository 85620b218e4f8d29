// What the algorithms that take indices share.
#pragma once

#include <weft/algorithm/algorithm.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class T>
concept index_type = std::integral<T> && element<T> && !std::same_as<T, bool>;

template <class Given>
concept index_input = input<Given, 1> && index_type<element_of<Given>>;

template <class T>
std::span<const T> on_host(const operand& range) {
  if (range.array.backing != nullptr) range.array.backing->to_host();
  return {static_cast<const T*>(range.array.data), range.columns};
}

/// Parameter `i` of a launch on the CPU, where it and all before it are ranges.
template <class T>
std::span<T> host_range(const ir::launch_frame& frame, std::size_t i) {
  return {static_cast<T*>(frame.arrays[i]), frame.scalars[i]};
}

/// A negative index, widened, is past any size.
template <index_type Index>
void check_indices(std::span<const Index> indices, bits size, const char* array) {
  using word = std::make_unsigned_t<Index>;
  constexpr std::size_t block = 64;  // of a fixed length, so that the compiler vectorises its test
  const auto last = static_cast<word>(std::min(size - 1, highest(scalar_of<Index>)));
  std::size_t sound = 0;
  for (; size != 0 && sound + block <= indices.size(); sound += block) {
    word outside = 0;
    for (std::size_t k = 0; k < block; ++k) outside |= static_cast<word>(static_cast<word>(indices[sound + k]) > last);
    if (outside != 0) break;
  }
  const auto bad = std::ranges::find_if(indices.subspan(sound), [=](Index each) { return to_bits(each) >= size; });
  if (bad != indices.end())
    fail("index ", static_cast<std::conditional_t<std::is_signed_v<Index>, std::int64_t, bits>>(*bad), ", at position ",
         bad - indices.begin(), ", is out of bounds for the ", size, " ", array);
}

/// A kernel's fault speaks of threads and arguments. `explain` throws one that speaks of the user's data.
void with_explanation(const stepper& next, const std::invocable auto& steps, const std::invocable auto& explain) {
  try {
    steps();
  } catch (const error&) {
    if (next.runs()) explain();
    throw;
  }
}

/// The most elements that one launch takes.
inline constexpr bits launch_length = bits{1} << 30;

/// Calls `body(first, count)` for each launch that `length` elements need.
void in_launches(bits length, const std::invocable<std::int64_t, bits> auto& body) {
  for (bits first = 0; first < length; first += launch_length)
    body(static_cast<std::int64_t>(first), std::min(launch_length, length - first));
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
