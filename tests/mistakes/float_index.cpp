// error: An index is an integer
#include <weft/weft.hpp>

#include <vector>

auto total(const std::vector<int>& table) {
  return weft::repeat(1.5f, 9).select([at = weft::view(table)](auto x) { return at[x]; }).sum();
}
