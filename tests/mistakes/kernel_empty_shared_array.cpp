// error: at least one element and under 128 MiB
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto tile = t.shared<int, 0>();
  a[0] = tile[t.local_id.x];
});
