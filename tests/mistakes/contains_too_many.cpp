// error: contains takes one value for each column
#include <weft/weft.hpp>

bool found() { return weft::iota(9).contains(1, 2); }
