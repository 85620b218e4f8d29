// error: This expression has no buffer to give it a length
#include <weft/weft.hpp>

auto total() { return weft::from(weft::sqrt(2.0)).sum(); }
