// error: no member named
#include <weft/weft.hpp>

auto rows() {
  return weft::iota(5).select([](auto n) { return weft::let(n + 1, [](auto next) { return next.z; }); });
}
