// error: declare names auto
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9).select([](int x) { return x + 1; }).sum();
}
