// error: A kernel captures nothing
#include <weft/weft.hpp>

void run(std::vector<int>& data, int value) {
  const auto fill = weft::kernel<"fill">([=](weft::thread t, weft::out<int> a) { a[t.global_id.x] = value; });
  fill(weft::grid(4), data);
}
