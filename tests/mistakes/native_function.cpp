// error: weft's functions and weft::view
#include <weft/weft.hpp>

#include <cmath>

auto total() {
  return weft::repeat(1.5f, 9).select([](auto x) { return std::sqrt(x); }).sum();
}
