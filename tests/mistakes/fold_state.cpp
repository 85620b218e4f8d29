// error: The state of a fold is a number
#include <weft/weft.hpp>

auto rows() {
  return weft::iota(5).select(
      [](auto n) { return weft::fold(0, n, weft::float2{}, [](auto state, auto) { return state; }); });
}
