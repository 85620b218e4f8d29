#pragma once

namespace weft {
namespace detail {
/// A set of the options that `with` takes.
template <bool FastMath, bool Unchecked>
struct options {
  static constexpr bool fast_math = FastMath;
  static constexpr bool unchecked = Unchecked;

  template <bool OtherFastMath, bool OtherUnchecked>
  constexpr options<FastMath || OtherFastMath, Unchecked || OtherUnchecked> operator|(
      options<OtherFastMath, OtherUnchecked> /*other*/) const {
    return {};
  }
};
}  // namespace detail

/// Lets a multiply and an add fuse, and uses faster math functions. Results may then differ between devices.
inline constexpr detail::options<true, false> fast_math;

/// Drops the checks for a zero divisor and a bad index. Such a row then has an unspecified value.
/// Options combine with `|`.
inline constexpr detail::options<false, true> unchecked;
}  // namespace weft
