// error: The width of a shuffle is
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">(
    [](weft::thread t, weft::out<int> a) { a[t.global_id.x] = t.sub_group.shuffle(t.global_id.x, 0, 12); });
