// error: A default is one number or record for each column
#include <weft/weft.hpp>

auto pairs() { return weft::iota(9).lag(1, 0, 0).to_vector(); }
