// error: This aggregate takes one column
#include <weft/weft.hpp>

auto total() { return weft::from(weft::iota(9), weft::iota(9)).sum(); }
