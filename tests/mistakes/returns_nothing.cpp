// error: A stage's lambda returns an expression or a number
#include <weft/weft.hpp>

auto counted() {
  return weft::iota(9).where([](auto) {}).count();
}
