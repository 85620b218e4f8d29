// error: write weft::if_else(condition, a, b)
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9).select([](auto x) { return x > 4 ? x : -x; }).sum();
}
