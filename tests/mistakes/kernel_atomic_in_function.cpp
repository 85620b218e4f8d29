// error: its result cannot stand inside an expression
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a, weft::inout<int> count) {
  a[t.global_id.x] = weft::cast<int>(weft::atomic_add(count[0], 1));
});
