// error: A fold computes in the type of its initial state
#include <weft/weft.hpp>

auto rows() {
  return weft::iota(5).select(
      [](auto n) { return weft::fold(0, n, 0, [](auto total, auto k) { return total + k * 0.5; }); });
}
