// error: weft computes on bool, characters
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9).select([](auto x) { return x * 2.0L; }).sum();
}
