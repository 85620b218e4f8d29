// error: matmul takes three weft::matrix
#include <weft/weft.hpp>

void scaled(const weft::matrix<float>& a, const weft::matrix<float>& c, float factor) {
  weft::matmul(a, a, c, [=](auto x) { return x * factor; });
}
