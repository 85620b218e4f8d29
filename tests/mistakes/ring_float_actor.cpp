// error: An actor is named by an integer
#include <weft/weft.hpp>

inline constexpr auto k = weft::ring_kernel<"k">([](weft::actor self, weft::message<float> m) { self.send(m, m); });
