// error: A kernel is called with a weft::grid
#include <weft/weft.hpp>

inline constexpr auto fill =
    weft::kernel<"fill">([](weft::thread t, weft::out<int> a, weft::arg<int> value) { a[t.global_id.x] = value; });

void run(std::vector<int>& a) { fill(4, a, 1); }
