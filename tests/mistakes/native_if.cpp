// error: write weft::if_else(condition, a, b)
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9)
      .select([](auto x) {
        if (x > 4) return 1;
        return 0;
      })
      .sum();
}
