// error: The body of a fold returns the next state
#include <weft/weft.hpp>

auto rows() {
  return weft::iota(5).select(
      [](auto n) { return weft::fold(0, n, std::tuple{0, 1}, [](auto, auto k) { return k; }); });
}
