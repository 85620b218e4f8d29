// error: the left side has as many columns as the right side has rows
#include <weft/weft.hpp>

auto moved(weft::float4x4 m, weft::float3 point) { return m * point; }
