// error: t.call takes one number for each parameter
#include <weft/weft.hpp>

int twice_on_cpu(int x);
inline constexpr weft::external<int(int)> twice({.name = "twice", .cpu = twice_on_cpu});

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) { a[0] = t.call(twice, 1, 2); });
