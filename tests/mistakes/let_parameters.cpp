// error: weft::let takes a lambda of one parameter
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9).select([](auto x) { return weft::let(x, [](auto a, auto b) { return a + b; }); }).sum();
}
