// error: A kernel uses at most 64 tables
#include <weft/weft.hpp>

template <int N>
inline constexpr int row[] = {N};

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  [&]<int... Is>(std::integer_sequence<int, Is...>) {
    ((a[Is] = t.table<row<Is>>()[0]), ...);
  }(std::make_integer_sequence<int, 65>{});
});
