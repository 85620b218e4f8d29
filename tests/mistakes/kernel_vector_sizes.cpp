// error: These vectors or matrices differ in shape
#include <weft/weft.hpp>

constexpr auto add =
    weft::kernel<"add">([](weft::thread, weft::inout<weft::float3> a, weft::arg<weft::float2> b) { a[0] += b; });
