// error: weft::bit_cast gives a type of the same size
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9).select([](auto x) { return weft::bit_cast<double>(x); }).sum();
}
