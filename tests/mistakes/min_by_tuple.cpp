// error: min_by and max_by take a key of one number
#include <weft/weft.hpp>

auto least() {
  return weft::iota(9).min_by([](auto x) { return std::tuple{x % 2, x}; });
}
