// error: no member named
#include <weft/weft.hpp>

struct point {
  float x, y;
};
WEFT_RECORD(point, x, y);

auto rows(const weft::buffer<point>& points, weft::buffer<float>& xs, weft::buffer<float>& zs) {
  return weft::from(points)
      .select([](auto p) { return std::tuple{p.x, p.z}; })
      .where([](auto x, auto z) { return x < z; })
      .into(xs, zs);
}
