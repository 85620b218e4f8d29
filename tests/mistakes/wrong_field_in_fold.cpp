// error: no member named
#include <weft/weft.hpp>

auto rows() {
  return weft::iota(5).select([](auto n) { return weft::fold(0, n, 0, [](auto sum, auto) { return sum.z; }); });
}
