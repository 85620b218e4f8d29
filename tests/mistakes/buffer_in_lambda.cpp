// error: A lambda cannot use a whole buffer
#include <weft/weft.hpp>

auto total(const weft::buffer<int>& weights) {
  return weft::iota(9).select([&](auto x) { return x * weights; }).sum();
}
