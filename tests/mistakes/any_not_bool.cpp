// error: A predicate returns bool
#include <weft/weft.hpp>

bool odd() {
  return weft::iota(9).any([](auto x) { return x & 1; });
}
