// error: A ring kernel is a lambda that returns nothing
#include <weft/weft.hpp>

inline constexpr auto k = weft::ring_kernel<"k">([](weft::actor self, weft::inout<int> a) { a[self.id] += 1; });
