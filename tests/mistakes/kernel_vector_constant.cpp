// error: Only a variable, and an element that is written out in place, can be assigned to
#include <weft/weft.hpp>

constexpr auto add = weft::kernel<"add">([](weft::thread, weft::inout<weft::float3> a) {
  weft::float3 total{};
  total += a[1];
  a[0] = total;
});
