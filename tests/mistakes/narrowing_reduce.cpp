// error: reduce computes in the type of its identity
#include <weft/weft.hpp>

#include <vector>

int total(const std::vector<double>& values) {
  return weft::from(values).reduce(0, [](auto a, auto b) { return a + b; });
}
