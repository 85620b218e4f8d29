// error: share it with weft::let
#include <weft/weft.hpp>

template <int Steps>
constexpr auto newton(auto x) {
  if constexpr (Steps == 0) return x;
  else return newton<Steps - 1>(0.5f * (x + 2 / x));
}

auto root() {
  return weft::repeat(1.0f, 1).select([](auto x) { return newton<14>(x); }).sum();
}
