// error: An in array and a table cannot be stored to
#include <weft/weft.hpp>

inline constexpr int primes[] = {2, 3, 5};

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto table = t.table<primes>();
  table[t.global_id.x] += 1;
  a[0] = table[0];
});
