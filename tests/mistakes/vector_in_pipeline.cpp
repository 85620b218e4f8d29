// error: A vector takes numbers and a kernel's values
#include <weft/weft.hpp>

auto rows() {
  return weft::iota(5).select([](auto n) { return (weft::float2{1, 2} * n).x; });
}
