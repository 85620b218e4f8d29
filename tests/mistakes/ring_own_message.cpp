// error: An actor sends its own ring that ring's message
#include <weft/weft.hpp>

struct pair {
  int a, b;
};
WEFT_RECORD(pair, a, b);

inline constexpr auto k = weft::ring_kernel<"k">([](weft::actor self, weft::message<pair> m) { self.send(m.a, m.b); });
