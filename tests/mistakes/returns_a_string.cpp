// error: A stage's lambda returns an expression or a number
#include <weft/weft.hpp>

auto named() {
  return weft::iota(9).select([](auto) { return "nine"; }).count();
}
