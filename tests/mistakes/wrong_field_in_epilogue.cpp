// error: no member named
#include <weft/weft.hpp>

void layer(const weft::buffer<float>& a, weft::buffer<float>& c) {
  weft::matmul(weft::matrix(a, 2, 2), weft::matrix(a, 2, 2), weft::matrix(c, 2, 2), [](auto sum) { return sum.z; });
}
