// Work that passes Vulkan's usual limits: 128 MiB for a binding, and 65,535 groups along each dimension of a dispatch.
#include <doctest/doctest.h>
#include <weft/weft.hpp>

#include <algorithm>
#include <cstdint>

#include "../support/harness.hpp"

namespace {
doctest::skip unless_on_vulkan() { return {!tests::is_run_on("vulkan")}; }

constexpr auto mark = weft::kernel<"mark">([](weft::thread t, weft::inout<std::int64_t> a, weft::arg<int> step) {
  const auto number = t.global_id.x + t.global_id.y + t.global_id.z;
  a[number * step] += number + 1;
});
}  // namespace

TEST_CASE("a buffer may be larger than a Vulkan binding" * unless_on_vulkan() * tests::large()) {
  constexpr int step = 1 << 20, marks = 19;
  weft::buffer<std::int64_t> values(std::size_t{marks - 1} * step + 1);
  mark(weft::grid(marks), values, step);
  CHECK(weft::from(values).sum() == marks * (marks + 1) / 2);
  CHECK(weft::from(values.slice(values.size() - 3, 3)).sum() == marks);
  CHECK(values.read().back() == marks);
}

TEST_CASE("a grid may be larger than a Vulkan dispatch" * unless_on_vulkan()) {
  constexpr int groups = 2 * 65'535 + 7;
  weft::buffer<std::int64_t> values(groups);
  for (const weft::grid threads : {weft::grid(groups), weft::grid(1, groups), weft::grid(1, 1, groups)})
    mark(threads.group(1), values, 1);
  weft::graph again;
  again.add(mark.plan(weft::grid(groups).group(1), values, 1));
  again.run().wait();
  std::int64_t expected = 0;
  CHECK(std::ranges::all_of(values.read(), [&](std::int64_t each) { return each == (expected += 4); }));
}
