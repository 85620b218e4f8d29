// error: A stage's lambda takes one parameter for each column
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9).select([](auto x, auto y) { return x + y; }).sum();
}
