// Shared arrays, a thread's own and tables whose records mix sizes and signs. GLSL gives an array only one type.
#include "../support/kernels.hpp"

using namespace tests;

namespace {
struct tally {
  std::int8_t tag;
  std::uint16_t count;
  int least;
  unsigned most;
  float half;
  double total;
};
WEFT_RECORD(tally, tag, count, least, most, half, total);

constexpr tally starts[] = {
    {-1, 60'000, 5, 1, 0.5f, 0.25}, {2, 3, -1'000, 0xffff'fff0, -1, 1e10}, {-3, 4, 0, 0, 2, -8}};

/// With `Wide` the shared words have 64 bits, and without it a double takes two.
template <bool Wide>
constexpr auto gather = kernel<"gather">([](thread t, weft::shared<tally> common, in<int> values, out<tally> found) {
  const auto lane = t.local_id.x, bin = lane % 3;
  const auto x = values[lane];
  auto own = t.array<tally, 3>();
  own[bin] = t.table<starts>()[bin];
  own[bin].tag *= 2;
  t.if_(lane < 3, [&] { common[lane] = own[bin]; });
  t.barrier();
  weft::atomic_min(common[bin].least, x);
  weft::atomic_max(common[bin].most, weft::cast<unsigned>(x));
  weft::atomic_add(common[bin].half, 0.5f);
  if constexpr (Wide) weft::atomic_add(common[bin].total, x);
  t.if_(lane >= 3 && lane < 6, [&] { common[bin].count += 1; });
  t.barrier();
  t.if_(lane < 3, [&] { found[lane] = common[lane]; });
});

template <bool Wide>
void check_gather() {
  const ints values = random_ints(30, -100, 100, 1);
  std::vector<tally> found(3);
  gather<Wide>(grid(30).group(30), 3, values, found);
  for (std::size_t bin = 0; bin < 3; ++bin) {
    tally wanted = starts[bin];
    for (std::size_t lane = bin; lane < values.size(); lane += 3) {
      wanted.least = std::min(wanted.least, values[lane]);
      wanted.most = std::max(wanted.most, static_cast<unsigned>(values[lane]));
      wanted.total += Wide ? values[lane] : 0;
    }
    const auto [tag, count, least, most, half, total] = found[bin];
    CHECK((std::tuple(tag, count, half) == std::tuple(wanted.tag * 2, wanted.count + 1, wanted.half + 5)));
    CHECK((std::tuple(least, most, total) == std::tuple(wanted.least, wanted.most, wanted.total)));
  }
}
}  // namespace

TEST_CASE("the fields of a shared record keep their own sizes and signs under atomics" * drivers_only()) {
  check_gather<false>();
  if (weft::default_device().capabilities().wide_atomics) check_gather<true>();
}
