// error: determinant, inverse and identity are for square matrices
#include <weft/weft.hpp>

auto volume(weft::mat<float, 2, 3> m) { return weft::determinant(m); }
