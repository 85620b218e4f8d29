// error: then_by comes straight after order_by
#include <weft/weft.hpp>

auto sorted() {
  return weft::iota(9).then_by([](auto x) { return -x; }).to_vector();
}
