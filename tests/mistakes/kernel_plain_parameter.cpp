// error: takes a weft::thread and then only weft::in
#include <weft/weft.hpp>

inline constexpr auto k =
    weft::kernel<"k">([](weft::thread t, weft::out<int> a, int value) { a[t.global_id.x] = value; });
