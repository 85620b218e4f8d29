// error: A pipeline inside a lambda cannot use that lambda's parameters
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9).sum([](auto x) {
    return weft::let(x * x, [](auto square) { return weft::iota(3).sum([=](auto y) { return y + square; }); });
  });
}
