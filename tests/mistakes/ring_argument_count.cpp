// error: A ring kernel is launched with its options
#include <weft/weft.hpp>

inline constexpr auto k =
    weft::ring_kernel<"k">([](weft::actor, weft::message<int> m, weft::inout<int> a) { a[0] += m; });

auto start() { return k.launch({}); }
