// error: is used outside the if_ or the loop that made it
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  std::optional<decltype(t.global_id.x * 2)> kept;
  t.if_(t.global_id.x > 4, [&] { kept.emplace(t.global_id.x * 2); });
  a[0] = *kept;
});
