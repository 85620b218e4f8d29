// error: An aggregate's selector returns one value
#include <weft/weft.hpp>

#include <tuple>

auto total() {
  return weft::iota(9).sum([](auto x) { return std::tuple{x, x}; });
}
