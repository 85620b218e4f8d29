#pragma once

#include <weft/core/error.hpp>
#include <weft/ir/launch.hpp>

#include <concepts>
#include <limits>
#include <utility>

namespace weft {
namespace detail {
template <class T>
concept count = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

/// A length that fits the `int` that a kernel counts in.
template <count Count>
std::uint32_t checked_extent(const char* what, Count given, int least) {
  constexpr int most = std::numeric_limits<int>::max();
  if (std::cmp_less(+given, least) || std::cmp_greater(+given, most))
    fail(what, " is from ", least, " to ", most, ", not ", +given);
  return static_cast<std::uint32_t>(given);
}

struct grid_access;
}  // namespace detail

/// The threads of a launch: exactly this many along each dimension. Throws if one is negative or over 2^31 - 1.
class grid {
 public:
  template <detail::count X, detail::count Y = int, detail::count Z = int>
  explicit grid(X x, Y y = 1, Z z = 1) : size_(extents("a dimension of a grid", 0, x, y, z)) {
    if (detail::uint128{size_[0]} * size_[1] * size_[2] >> 63 != 0)
      detail::fail("a grid of ", size_[0], " x ", size_[1], " x ", size_[2], " has 2^63 threads or more");
  }

  /// The same grid in groups of this size, of which it must be a multiple. Without one, weft chooses.
  template <detail::count X, detail::count Y = int, detail::count Z = int>
  [[nodiscard]] grid group(X x, Y y = 1, Z z = 1) const {
    grid grouped = *this;
    grouped.group_ = extents("a dimension of a group", 1, x, y, z);
    return grouped;
  }

 private:
  friend detail::grid_access;

  static detail::ir::extents extents(const char* what, int least, auto... sizes) {
    return {detail::checked_extent(what, sizes, least)...};
  }

  detail::ir::extents size_;
  detail::ir::extents group_{};
};

struct detail::grid_access {
  static const ir::extents& size_of(const grid& threads) { return threads.size_; }
  static const ir::extents& group_of(const grid& threads) { return threads.group_; }
};
}  // namespace weft
