#include <weft/weft.hpp>

#include <array>
#include <cstdint>
#include <forward_list>
#include <list>
#include <range/v3/view/all.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/stride.hpp>
#include <range/v3/view/take_while.hpp>
#include <range/v3/view/transform.hpp>
#include <span>
#include <sstream>
#include <string>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;
using ints = std::vector<int>;

TEST_CASE("from takes any range") {
  const ints wanted{1, 2, 3};
  const int bare[] = {1, 2, 3};
  CHECK(weft::from(bare).to_vector() == wanted);
  CHECK(weft::from(std::array{1, 2, 3}).to_vector() == wanted);
  CHECK(weft::from(std::span(bare)).to_vector() == wanted);
  CHECK(weft::from(std::list{1, 2, 3}).to_vector() == wanted);
  CHECK(weft::from(std::forward_list{1, 2, 3}).to_vector() == wanted);
  CHECK(weft::from(weft::buffer{1, 2, 3}).to_vector() == wanted);
  CHECK(weft::from(std::vector{true, false}).to_vector() == std::vector{true, false});
  CHECK(weft::from(std::string("weft")).max().value() == 'w');

  const ints spread{1, 0, 2, 0, 3};
  CHECK(weft::from(ranges::views::all(wanted)).to_vector() == wanted);
  CHECK(weft::from(ranges::views::iota(1, 4)).to_vector() == wanted);
  CHECK(weft::from(spread | ranges::views::stride(2)).to_vector() == wanted);
  CHECK(weft::from(ranges::views::iota(0, 3) | ranges::views::transform([](int x) { return x + 1; })).to_vector() ==
        wanted);
  CHECK(weft::from(ranges::views::iota(1) | ranges::views::take_while([](int x) { return x < 4; })).to_vector() ==
        wanted);
}

TEST_CASE("an lvalue is borrowed, and an rvalue is owned") {
  ints values{1, 2, 3};
  const auto borrowed = weft::from(values);
  const auto viewed = weft::from(ranges::views::all(values));
  auto owner = std::optional(weft::from(ints(values)));
  const auto owned = *owner;
  owner.reset();
  values[0] = 10;
  CHECK(borrowed.to_vector() == ints{10, 2, 3});
  CHECK(viewed.to_vector() == ints{10, 2, 3});
  CHECK(owned.to_vector() == ints{1, 2, 3});
}

TEST_CASE("a view of what a lambda captured by value lives as long as the pipeline") {
  const auto looked_up = [] {
    const ints table{10, 20, 70};
    return weft::iota(3).select([=](auto i) { return weft::view(table)[i]; });
  }();
  [[maybe_unused]] const ints reusing_freed_memory[] = {{1, 1, 1}, {2, 2, 2}, {3, 3, 3}};
  CHECK(looked_up.sum() == 100);
}

TEST_CASE("iota counts in the type of its length, and repeat copies") {
  std::vector<std::uint8_t> bytes(255);
  std::iota(bytes.begin(), bytes.end(), 0);
  on_each_level([&] { CHECK(weft::iota(std::uint8_t{255}).to_vector() == bytes); });
  CHECK(weft::iota(std::uint8_t{0}).to_vector().empty());
  CHECK(weft::repeat(colour::blue, 3).to_vector() == std::vector(3, colour::blue));
  CHECK_REFUSED(weft::iota(-4), "iota", "-4");
  CHECK_REFUSED(weft::repeat(1, std::int8_t{-4}), "repeat", "-4");
}

TEST_CASE("ranges, array expressions and pipelines stand side by side") {
  const weft::buffer<int> x{1, 2, 3};
  const auto rows = weft::from(x * x, weft::repeat(7, 3), weft::iota(6).where([](auto i) { return i % 2 == 1; }));
  CHECK((rows.to_vector() == std::vector<std::tuple<int, int, int>>{{1, 7, 1}, {4, 7, 3}, {9, 7, 5}}));
}

TEST_CASE("unequal lengths are refused") {
  const weft::buffer<int> three(3), five(5);
  CHECK_REFUSED(weft::from(ints(3), ints(5)), "3", "5");
  CHECK_REFUSED(weft::from(three, three, weft::iota(5)), "3", "5");
  CHECK_REFUSED(weft::from(three + five), "3", "5");
  CHECK_REFUSED(weft::from(ints(), five), "0", "5");
}

TEST_CASE("more than 2^31 and 2^32 rows" * large()) {
  if (is_simulated()) {
    MESSAGE("skipped: too slow for a simulator");
    return;
  }
  CHECK(weft::repeat(1, 10'000'000'000).sum() == 10'000'000'000);

  const std::int64_t rows = (std::int64_t{1} << 32) + 5;
  const auto late = weft::iota(rows).where([](auto row) { return row > 5 && (row & 0x7fff'ffff) == 3; });
  CHECK(late.to_vector() == std::vector{(std::int64_t{1} << 31) + 3, rows - 2});
  const auto is_last = [=](auto row) { return row == rows - 1; };
  CHECK((weft::iota(rows).aggregate(weft::count(), weft::any(is_last)) == std::tuple{to_bits(rows), true}));
}

TEST_CASE("arrays of more than 2^32 elements" * large() * cpu_only()) {
  // Pages that are only read cost no memory.
  const std::size_t rows = (std::size_t{1} << 32) + 100;
  const fenced<std::uint8_t> memory(rows);
  const std::span bytes = memory.all().last(rows);
  bytes[rows - 2] = 3;
  CHECK(weft::from(bytes).max().value() == 3);
  const auto look_up = [t = weft::view(bytes)](std::size_t index) {
    return weft::repeat(index, 1).sum([=](auto i) { return t[i]; });
  };
  CHECK(look_up(rows - 2) == 3);
  CHECK_REFUSED(look_up(rows), "index 4294967396", "size 4294967396");
}
