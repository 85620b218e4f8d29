// error: and a publisher<T> a weft::topic<T>
#include <weft/weft.hpp>

inline constexpr auto k =
    weft::ring_kernel<"k">([](weft::actor, weft::message<int> m, weft::publisher<int> news) { news.publish(m); });

auto start(const weft::topic<float>& news) { return k.launch({}, news); }
