// error: one argument for each parameter after the thread
#include <weft/weft.hpp>

inline constexpr auto fill =
    weft::kernel<"fill">([](weft::thread t, weft::out<int> a, weft::arg<int> value) { a[t.global_id.x] = value; });

void run(std::vector<int>& a) { fill(weft::grid(4), a); }
