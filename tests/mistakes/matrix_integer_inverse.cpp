// error: The inverse of a matrix has fractions
#include <weft/weft.hpp>

auto undone(weft::mat<int, 2> m) { return weft::inverse(m); }
