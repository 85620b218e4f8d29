#include <weft/weft.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;

TEST_CASE("each terminal has its own answer, and its own for no rows") {
  std::vector<int> values{4, -7, 10, 3, 12};
  const auto is_odd = [](auto x) { return x % 2 != 0; };
  const auto above = [&](int bound) { return weft::from(values).where([=](auto x) { return x > bound; }); };
  const auto some = above(0);
  CHECK(some.sum() == 29);
  CHECK(some.count() == 4);
  CHECK(some.count(is_odd) == 1);
  CHECK(some.min().value() == 3);
  CHECK(some.max().value() == 12);
  CHECK(some.average().value() == 7.25);
  CHECK(some.any(is_odd));
  CHECK(!some.all(is_odd));
  CHECK(some.reduce(1, std::multiplies{}) == 1'440);

  const auto check_empty = [&](const auto& none) {
    CHECK(none.sum() == 0);
    CHECK(none.count() == 0);
    CHECK(!none.min());
    CHECK(!none.max());
    CHECK(!none.average());
    CHECK(!none.any(is_odd));
    CHECK(none.all(is_odd));
    CHECK(none.reduce(1, std::multiplies{}) == 1);
  };
  check_empty(above(12));
  values.clear();
  check_empty(above(0));
}

TEST_CASE_TEMPLATE("min and max propagate NaN, and order the zeros", T, float, double) {
  constexpr T infinity = std::numeric_limits<T>::infinity(), nan = std::numeric_limits<T>::quiet_NaN();
  struct example {
    T most_rows, one_row, least, greatest;
  };
  for (const example each : {example{1, nan, nan, nan}, example{-1, -nan, nan, nan}, example{0, -T{0}, -T{0}, 0},
                             example{-T{0}, 0, -T{0}, 0}, example{infinity, infinity, infinity, infinity},
                             example{-infinity, -2, -infinity, -2}})
    for (const std::size_t row : {std::size_t{0}, many_rows() / 2, many_rows() - 1}) {
      INFO(each.one_row, " at row ", row, " among ", each.most_rows);
      std::vector<T> values(many_rows(), each.most_rows);
      values[row] = each.one_row;
      on_each_level([&] {
        const auto [least, greatest] = weft::from(values).aggregate(weft::min(), weft::max());
        CHECK(same(least.value(), each.least));
        CHECK(same(greatest.value(), each.greatest));
      });
    }
}

TEST_CASE("aggregates take selectors, bools and enums") {
  const std::vector<bool> flags{true, false, true, true};
  const std::vector colours{colour::green, colour::blue, colour::red, colour::green};
  const std::vector reals{3e38F, 3e38F, 1e38F, 1e38F};
  const auto flag = [](auto p, auto, auto) { return p; };
  const auto results = weft::from(flags, colours, reals)
                           .aggregate(weft::sum(flag), weft::min(flag), weft::average(flag),
                                      weft::reduce(false, std::not_equal_to{}, flag),
                                      weft::max([](auto, auto hue, auto) { return hue; }),
                                      weft::average([](auto, auto, auto x) { return x; }));
  const std::tuple wanted{std::uint64_t{3},
                          std::optional(false),
                          std::optional(0.75),
                          true,
                          std::optional(colour::blue),
                          std::optional((3e38F + double{1e38F}) / 2)};
  static_assert(std::same_as<decltype(results), decltype(wanted)>);
  CHECK((results == wanted));
}

TEST_CASE("reduce computes in the type of its identity, and may capture") {
  auto values = random_values<std::uint16_t>(many_rows(), 1);
  std::erase(values, 0);
  const std::uint64_t prime = 1'000'003;
  std::uint64_t product = 1;
  for (const std::uint16_t each : values) product = product * each % prime;
  on_each_schedule([&] {
    CHECK(weft::from(values).reduce(std::uint64_t{1}, [=](auto a, auto b) { return a * b % prime; }) == product);
  });
}

TEST_CASE("any and all find one row anywhere, and stop there") {
  const auto has = [](std::int64_t rows, std::int64_t sought) {
    const bool found = weft::iota(rows).any([=](auto row) { return row == sought; });
    CHECK(weft::iota(rows).all([=](auto row) { return row != sought; }) == !found);
    return found;
  };
  const auto rows = static_cast<std::int64_t>(many_rows());
  on_each_schedule([&] {
    for (const std::int64_t sought : {std::int64_t{0}, rows / 2, rows - 1}) CHECK(has(rows, sought));
    CHECK(!has(rows, rows));
  });
  if (is_oclgrind()) {
    MESSAGE("skipped in part: a search's first launch is too long for Oclgrind");
    return;
  }
  // No machine could finish these.
  on_each_schedule([&] { CHECK(has(INT64_MAX, rows)); });
}
