// error: the exponent of ldexp take integers
#include <weft/weft.hpp>

auto total() {
  return weft::repeat(1.5f, 9).select([](auto x) { return weft::rotl(x, 3); }).sum();
}
