// error: A pipeline inside a lambda cannot use that lambda's parameters
#include <weft/weft.hpp>

auto matches(const weft::buffer<int>& wanted) {
  return weft::iota(9).count([&](auto x) { return weft::from(wanted).any([=](auto y) { return y == x; }); });
}
