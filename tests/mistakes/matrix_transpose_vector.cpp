// error: transpose takes a matrix
#include <weft/weft.hpp>

auto row(weft::float3 column) { return weft::transpose(column); }
