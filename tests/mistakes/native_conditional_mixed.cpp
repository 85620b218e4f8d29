// error: write weft::if_else(condition, a, b)
#include <weft/weft.hpp>

auto total() {
  return weft::repeat(1.5f, 9).select([](auto x) { return x > 4 ? x : 0; }).sum();
}
