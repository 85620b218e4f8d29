// error: cross takes two vectors of three components
#include <weft/weft.hpp>

auto area(weft::float2 a, weft::float2 b) { return weft::cross(a, b); }
