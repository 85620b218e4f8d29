// error: The operation of a reduce cannot hold a fold
#include <weft/weft.hpp>

int total() {
  return weft::iota(5).reduce(
      0, [](auto a, auto b) { return weft::fold(0, b, a, [](auto total, auto) { return total + 1; }); });
}
