// error: With a number of groups, the key is one integer
#include <weft/weft.hpp>

auto groups() {
  return weft::iota(9).group_by([](auto x) { return x * 0.5; }, 5).aggregate(weft::count()).to_vector();
}
