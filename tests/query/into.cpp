#include <weft/weft.hpp>

#include <cstdint>
#include <span>
#include <tuple>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;
using ints = std::vector<int>;

namespace {
constexpr auto tenfold = [](auto x) { return x * 10; };

auto above(const auto& values, int bound) {
  return weft::from(values).where([=](auto x) { return x > bound; });
}
}  // namespace

TEST_CASE("a long filter keeps its order, however few or many rows pass") {
  const ints values = random_values<int>(many_rows(), 1);
  for (const int bound : {INT32_MIN, 0, INT32_MAX - (1 << 21), INT32_MAX}) {
    ints wanted = values;
    std::erase_if(wanted, [=](int x) { return x <= bound; });
    ints padded = wanted;
    padded.resize(values.size(), -1);
    INFO("above ", bound);
    on_each_schedule([&] {
      const auto rows = above(values, bound);
      CHECK(rows.to_vector() == wanted);
      const weft::buffer<int> stored = rows.to_buffer();
      CHECK(same_rows(stored.read(), wanted));
      ints output(values.size(), -1);
      CHECK(rows.into(output) == wanted.size());
      CHECK(output == padded);
    });
  }
}

TEST_CASE("several columns become tuples, or widen into their outputs") {
  const auto bytes = random_values<std::uint8_t>(many_rows(), 1);
  std::vector<std::tuple<std::uint8_t, bool>> wanted;
  for (const std::uint8_t each : bytes)
    if (each % 3 == 0 && each > 50) wanted.emplace_back(each, each > 127);
  const auto rows = weft::from(bytes)
                        .where([](auto x) { return x % 3 == 0; })
                        .select([](auto x) { return std::tuple{x, x > 127}; })
                        .where([](auto x, auto) { return x > 50; });
  on_each_schedule([&] { CHECK((rows.to_vector() == wanted)); });

  std::vector<float> first(1);
  weft::buffer<std::int64_t> second(2);
  CHECK(weft::from(std::vector<std::uint8_t>{200}, std::vector<std::int8_t>{-3}).into(first, second) == 1);
  CHECK(first[0] == 200);
  CHECK(same_rows(second.read(), std::vector<std::int64_t>{-3, 0}));
}

TEST_CASE("an output that is too short is refused, and stays as it was") {
  const ints values{1, 2, 3, 4, 5, 6, 7};
  ints output(4, -1);
  weft::buffer<int> stored(output);
  CHECK_REFUSED(weft::from(values).select(tenfold).into(output), "too short", "7", "4");
  CHECK_REFUSED(weft::from(values).select(tenfold).into(stored), "too short", "7", "4");
  CHECK_REFUSED(above(values, 2).into(output), "too short", "5", "4");
  CHECK_REFUSED(above(values, 2).into(stored), "too short", "5", "4");
  CHECK(output == ints(4, -1));
  CHECK(same_rows(stored.read(), output));

  CHECK(above(values, 4).into(stored) == 3);
  CHECK(same_rows(stored.read(), ints{5, 6, 7, -1}));
  CHECK(above(values, 7).into(std::span<int>()) == 0);
}

TEST_CASE("an output may be an input, row for row") {
  const ints left = random_values<int>(many_rows(), 1), right = random_values<int>(many_rows(), 2);
  on_each_schedule([&] {
    ints a = left;
    weft::buffer<int> b(right);
    weft::from(a, b).into(b, a);
    CHECK(a == right);
    CHECK(same_rows(b.read(), left));
  });
}

TEST_CASE("any other overlap is refused") {
  ints values{1, 2, 3, 4, 5, 6}, other(3);
  const std::span all(values);
  CHECK_REFUSED(weft::from(all.first(4)).select(tenfold).into(all.last(4)), "overlap");
  CHECK_REFUSED(weft::from(all.last(4)).select(tenfold).into(all.first(4)), "overlap");
  CHECK_REFUSED(above(values, 2).into(values), "overlap", "drops rows");
  CHECK_REFUSED(weft::from(other, other).into(all.first(4), all.last(3)), "outputs 0 and 1 overlap");
  CHECK_REFUSED(weft::from(other, other).into(other, other), "outputs 0 and 1 overlap");
  CHECK_REFUSED(weft::iota(6).select([t = weft::view(values)](auto i) { return t[5 - i]; }).into(values), "overlap",
                "view");
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(values.data()), values.size());
  CHECK_REFUSED(weft::from(bytes).into(values), "overlap");
  CHECK(values == ints{1, 2, 3, 4, 5, 6});

  weft::buffer<int> stored(values);
  CHECK_REFUSED(above(stored, 2).into(stored), "overlap");

  weft::from(all.first(3)).select(tenfold).into(all.last(3));
  CHECK(values == ints{1, 2, 3, 10, 20, 30});
}

TEST_CASE("a result that cannot fit in memory is an error") {
  CHECK_REFUSED(weft::iota(INT64_MAX).to_vector(), "out of memory", "9223372036854775807");
  CHECK_REFUSED(weft::iota(INT64_MAX).to_buffer(), "out of memory", "9223372036854775807");
}

TEST_CASE("outputs too large for the cache are stored past it, at any alignment" * large() * cpu_only()) {
  const std::size_t rows = weft::detail::cpu::streaming_bytes / sizeof(int) + 1'001;
  const ints left = random_values<int>(rows, 1), right = random_values<int>(rows, 2);
  const fenced<int> first(rows + 3), second(rows + 3);
  on_each_schedule([&] {
    for (const std::size_t offset : {3U, 2U}) {
      const std::span a = first.all().subspan(3, rows), b = second.all().subspan(offset, rows);
      std::ranges::fill(a, 0);
      std::ranges::fill(b, 0);
      weft::from(left, right).into(a, b);
      CHECK(std::ranges::equal(a, left));
      CHECK(std::ranges::equal(b, right));
    }
  });
}

TEST_CASE("so are those of a filter, and nothing after its rows changes" * large() * cpu_only()) {
  const std::size_t rows = weft::detail::cpu::streaming_bytes / sizeof(int) + 1'001;
  const ints wide = random_values<int>(rows, 1);
  const auto narrow = random_values<std::int16_t>(rows, 2);
  ints wanted_wide(rows + 3, 7), got_wide;
  std::vector<std::int16_t> wanted_narrow(rows + 1, 7), got_narrow;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < rows; ++i)
    if (wide[i] % 8 != 0) wanted_wide[3 + kept] = wide[i], wanted_narrow[1 + kept++] = narrow[i];
  REQUIRE(kept * 6 > weft::detail::cpu::streaming_bytes * 5 / 4);
  on_each_schedule([&] {
    got_wide.assign(rows + 3, 7), got_narrow.assign(rows + 1, 7);
    const auto most = weft::from(wide, narrow).where([](auto a, auto) { return a % 8 != 0; });
    CHECK(most.into(std::span(got_wide).subspan(3), std::span(got_narrow).subspan(1)) == kept);
    CHECK(std::ranges::equal(got_wide, wanted_wide));
    CHECK(std::ranges::equal(got_narrow, wanted_narrow));
  });
}
