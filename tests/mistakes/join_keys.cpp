// error: A join's keys have as many parts on both sides
#include <weft/weft.hpp>

auto pairs() {
  const auto key = [](auto x) { return x; };
  return weft::iota(9LL).join(weft::iota(9ULL), key, key).count();
}
