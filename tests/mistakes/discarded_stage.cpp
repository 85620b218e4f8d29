// warning: ignoring return value
#include <weft/weft.hpp>

auto total() {
  const auto numbers = weft::iota(9);
  numbers.where([](auto x) { return x > 4; });
  return numbers;
}
