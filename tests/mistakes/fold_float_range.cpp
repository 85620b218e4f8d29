// error: A fold counts in integers
#include <weft/weft.hpp>

auto rows() {
  return weft::iota(5).select(
      [](auto n) { return weft::fold(0.0F, n, 0, [](auto total, auto) { return total + 1; }); });
}
