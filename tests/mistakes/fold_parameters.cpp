// error: The body of a fold takes the state and the counter
#include <weft/weft.hpp>

auto rows() {
  return weft::iota(5).select([](auto n) { return weft::fold(0, n, 1, [](auto product) { return product * 2; }); });
}
