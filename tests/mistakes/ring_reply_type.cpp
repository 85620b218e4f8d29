// error: What is sent is a number for a number
#include <weft/weft.hpp>

struct pair {
  int a, b;
};
WEFT_RECORD(pair, a, b);

inline constexpr auto k =
    weft::ring_kernel<"k">([](weft::actor, weft::message<int> m, weft::outbox<pair> out) { out.send(m); });
