// What the CPU's loops carry from one step or slice to the next.
#include <cstdint>

#include "../support/kernels.hpp"
#include "../support/values.hpp"

using namespace tests;

TEST_CASE("a filter stores its last step, and nothing after its rows" * cpu_only()) {
  for (const std::size_t rows : {16U, 64U, 128U, 8'192U, 20'001U}) {
    INFO(rows, " rows");
    const ints numbers = random_ints(rows, 1, 99, 1);
    const std::vector<double> values(numbers.begin(), numbers.end());
    for (const double bound : {0, 50, 99}) {
      std::vector<std::int16_t> wanted;
      for (const double each : values)
        if (each > bound) wanted.push_back(static_cast<std::int16_t>(each));
      const std::size_t kept = wanted.size();
      wanted.resize(rows, -1);
      const auto narrowed = weft::from(values).where([=](auto x) { return x > bound; }).select([](auto x) {
        return weft::cast<std::int16_t>(x);
      });
      on_each_schedule([&] {
        std::vector<std::int16_t> found(rows, -1);
        CHECK(narrowed.into(found) == kept);
        CHECK(found == wanted);
      });
    }
  }
}

TEST_CASE("sums of two widths, taken in slices, have the bits of those taken in whole steps" * cpu_only()) {
  const auto values = random_values<float>(many_rows(), 1);
  const auto sums = [&] {
    return weft::from(values).aggregate(weft::sum(), weft::sum([](auto x) { return weft::cast<double>(x); }));
  };
  const auto first = sums();
  on_each_schedule([&] { CHECK(sums() == first); });
}

TEST_CASE("adding 1 to an earlier value of a variable is not a count" * cpu_only()) {
  constexpr auto stale = kernel<"stale">([](thread t, out<int> found) {
    const auto i = t.global_id.x;
    auto count = t.var(i);
    const auto next = count + 1;
    count = -7;
    t.if_(i % 2 == 0, [&] { count = next; });
    t.if_(i % 3 == 0, [&] { count += 1; });
    found[i] = count;
  });
  ints wanted;
  for (int i = 0; i < 100; ++i) wanted.push_back((i % 2 == 0 ? i + 1 : -7) + (i % 3 == 0 ? 1 : 0));
  on_each_schedule([&] {
    ints found(wanted.size());
    stale(grid(found.size()), found);
    CHECK(found == wanted);
  });
}
