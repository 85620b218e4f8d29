#pragma once

#include <cstdint>

namespace weft {
/// What a convolution finds outside its input, which is `a b c d` here.
enum class border : std::uint8_t {
  zero,     ///< `0 0 | a b c d | 0 0`
  clamp,    ///< `a a | a b c d | d d`
  reflect,  ///< `b a | a b c d | d c`
  mirror,   ///< `c b | a b c d | c b`
  wrap,     ///< `c d | a b c d | a b`
};
}  // namespace weft

namespace weft::detail::algorithms {
/// Which of `size` elements stands at `place`, or -1 for a zero. A place before the first has wrapped.
constexpr int element_behind(std::uint64_t place, std::uint64_t size, border outside) {
  if (place < size) return static_cast<int>(place);
  const auto at = static_cast<std::int64_t>(place), count = static_cast<std::int64_t>(size);
  if (outside == border::zero) return -1;
  if (outside == border::clamp || count == 1) return at < 0 ? 0 : static_cast<int>(count - 1);
  const std::int64_t period = outside == border::wrap ? count : outside == border::reflect ? 2 * count : 2 * count - 2;
  const std::int64_t phase = (at % period + period) % period;
  return static_cast<int>(phase < count ? phase : period - phase - (outside == border::reflect ? 1 : 0));
}
}  // namespace weft::detail::algorithms
