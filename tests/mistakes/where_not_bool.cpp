// error: A predicate returns bool
#include <weft/weft.hpp>

auto odd() {
  return weft::iota(9).where([](auto x) { return x % 2; }).sum();
}
