// error: A stage's lambda takes one parameter for each column
#include <weft/weft.hpp>

auto total() {
  return weft::iota(9).select([](int x) { return x + 1; }).sum();
}
