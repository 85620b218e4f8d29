// error: dot, length, distance and normalize take vectors
#include <weft/weft.hpp>

auto size(weft::float2x2 m) { return weft::length(m); }
