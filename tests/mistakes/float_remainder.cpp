// error: popcount and the bit operators take integers
#include <weft/weft.hpp>

auto total() {
  return weft::repeat(1.5f, 9).select([](auto x) { return x % 2; }).sum();
}
