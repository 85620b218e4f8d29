// error: no member named
#include <weft/weft.hpp>

void add(const weft::buffer<float>& items, weft::buffer<float>& totals) {
  weft::reduce_rows(
      weft::matrix(items, 2, 2), totals, 0.0f, [](auto a, auto b) { return a + b; }, [](auto item) { return item.z; });
}
