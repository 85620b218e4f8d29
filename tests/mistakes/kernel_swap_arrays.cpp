// error: An array cannot be assigned or swapped
#include <weft/weft.hpp>

#include <utility>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::inout<int> from, weft::inout<int> to) {
  t.for_(0, 5, [&](auto) {
    to[t.global_id.x] = from[t.global_id.x] + 1;
    std::swap(from, to);
  });
});
