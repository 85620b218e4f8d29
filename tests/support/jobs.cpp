#include "jobs.hpp"

namespace tests {
constinit const weft::any_kernel<weft::inout<int>, weft::arg<int>> twice_plus =
    weft::kernel<"twice_plus">([](weft::thread t, weft::inout<int> a, weft::arg<int> offset) {
      a[t.global_id.x] = 2 * a[t.global_id.x] + offset;
    });

constinit const weft::any_kernel<weft::in<int>, weft::out<int>, weft::arg<int>> rotate =
    weft::kernel<"rotate">([](weft::thread t, weft::in<int> from, weft::out<int> to, weft::arg<int> size) {
      const auto i = t.global_id.x;
      to[i] = from[weft::if_else(i + 1 == size, 0, i + 1)];
    });

constinit const weft::any_kernel<weft::in<int>, weft::in<int>, weft::inout<int>> mark_odd =
    weft::kernel<"mark_odd">([](weft::thread t, weft::in<int> a, weft::in<int> b, weft::inout<int> to) {
      const auto i = t.global_id.x;
      t.if_((a[i] & 1) == 1, [&] { to[i] = i; });
      to[i] += b[i];
    });

weft::plan<std::size_t> scaled(const int_slice& from, const weft::param<int>& factor, const int_slice& to) {
  return weft::from(from * factor, weft::iota(static_cast<int>(from.size())))
      .select([](auto x, auto i) { return x + i; })
      .plan(weft::into(to));
}

weft::plan<std::size_t> odd_ones(const int_slice& from, const int_slice& to) {
  return weft::from(from).where([](auto x) { return (x & 1) == 1; }).plan(weft::into(to));
}

weft::plan<std::tuple<std::int64_t, std::optional<int>>> quotients(int dividend, const int_slice& from) {
  return weft::from(from).plan(weft::sum([=](auto x) { return dividend / x; }), weft::max());
}
}  // namespace tests
