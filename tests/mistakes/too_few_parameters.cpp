// error: A stage's lambda takes one parameter for each column
#include <weft/weft.hpp>

#include <vector>

auto positive(const std::vector<int>& a, const std::vector<int>& b) {
  return weft::from(a, b).where([](auto x) { return x > 0; }).count();
}
