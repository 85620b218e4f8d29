#include <weft/weft.hpp>

#include <cstdint>
#include <tuple>

#include "../support/harness.hpp"

using namespace tests;
using ints = std::vector<int>;

namespace {
auto above(const ints& values, int bound) {
  return weft::from(values).where([=](auto x) { return x > bound; });
}
}  // namespace

TEST_CASE("a plan runs when it is asked to, on the data as it is then") {
  ints values{1, 5, 3}, output(2, -1);
  const weft::plan<std::int64_t> total = above(values, 2).plan(weft::sum());
  const weft::plan<std::tuple<std::int64_t, std::size_t>> both = above(values, 2).plan(weft::sum(), weft::count());
  const weft::plan<std::size_t> store = above(values, 2).plan(weft::into(output));
  CHECK(output == ints{-1, -1});
  CHECK(total.run() == 8);
  CHECK(store.run() == 2);
  CHECK(output == ints{5, 3});

  values[0] = 9;
  CHECK(weft::plan(total).run() == 17);
  CHECK((both.run() == std::tuple{17, 3U}));
  CHECK_REFUSED(store.run(), "too short");
}

TEST_CASE("explain tells where a plan runs and what it reads") {
  ints values(1'000), output(10);
  const std::string total = above(values, 2).plan(weft::sum()).explain();
  CHECK(says(total, "sum of 1000 rows on " + weft::default_device().name()));
  CHECK(says(total, "reads 4000 bytes"));
  CHECK(!says(total, "pass 2"));
  const std::string filter = above(values, 2).on(weft::device("cpu")).plan(weft::into(output)).explain();
  CHECK(says(filter, "on cpu, as placed"));
  CHECK(says(filter, "pass 2"));
}

TEST_CASE("a plan gives its source with no device, and no captured value is in it" * cpu_only()) {
  const ints values;
  const auto plan = above(values, 123'456).plan(weft::sum());
  const std::string cuda = plan.source(weft::dialect::cuda), opencl = plan.source(weft::dialect::opencl);
  CHECK(says(cuda, "__global__"));
  CHECK(says(cuda, "__shfl_sync"));
  CHECK(says(cuda, "wide<int, 4>"));
  CHECK(says(opencl, "kernel void "));
  CHECK(says(opencl, " weft_sum("));
  CHECK(says(opencl, "FP_CONTRACT OFF"));
  CHECK(!says(cuda + opencl, "123456"));
  CHECK(cuda == above(values, 7).plan(weft::sum()).source(weft::dialect::cuda));
}
