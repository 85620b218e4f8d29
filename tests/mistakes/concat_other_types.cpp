// error: concat takes a pipeline with the same column types
#include <weft/weft.hpp>

auto both() { return weft::iota(9).concat(weft::repeat(1.5, 9)).to_vector(); }
