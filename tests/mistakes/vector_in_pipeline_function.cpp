// error: A vector takes numbers and a kernel's values
#include <weft/weft.hpp>

auto near(const weft::buffer<weft::float3>& points, weft::float3 centre) {
  return weft::from(points).where([=](auto p) { return weft::distance(p, centre) < weft::cross(p, p).z; });
}
