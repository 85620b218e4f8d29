#include <weft/weft.hpp>

#include <cstdint>
#include <string>
#include <tuple>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;
using ints = std::vector<int>;

namespace {
constexpr auto share = [](auto divisor) { return 100 / divisor; };

std::string at_row(std::size_t row) { return weft::detail::concat("at row ", row, " "); }

/// Fives, with a zero at each of `rows`.
ints zeros_at(std::initializer_list<std::size_t> rows) {
  ints divisors(many_rows(), 5);
  for (const std::size_t row : rows) divisors.at(row) = 0;
  return divisors;
}
}  // namespace

TEST_CASE("the lowest row that faults is reported, and the device stays usable") {
  const std::size_t last = many_rows() - 1;
  on_each_schedule([&] {
    for (const std::size_t row : {std::size_t{0}, std::size_t{77}, last / 2, last}) {
      const auto shares =
          weft::from(zeros_at({row, std::min(row + 1, last), std::max(row, last * 3 / 4), last})).select(share);
      CHECK_REFUSED(shares.sum(), "division by zero", at_row(row), "sum");
      CHECK_REFUSED(shares.to_vector(), "division by zero", at_row(row), "map");
      CHECK_REFUSED(shares.to_buffer(), "division by zero", at_row(row));
      const auto filtered = shares.where([](auto x) { return x > 0; });
      ints output(many_rows());
      CHECK_REFUSED(filtered.to_vector(), "division by zero", at_row(row), "filter");
      CHECK_REFUSED(filtered.into(output), "division by zero", at_row(row));
    }
    CHECK(weft::from(zeros_at({})).select(share).sum() == 20 * many_rows());
  });
}

TEST_CASE("what is not selected, or not used, cannot fault") {
  const auto divisors = weft::from(ints{5, 0, 20});
  const ints table{7, 8, 9, 10, 11, 12};
  on_each_level([&] {
    const auto results = divisors.select([](auto d) { return std::tuple{d, 100 / d, d % (d - d)}; })
                             .aggregate(weft::count([](auto d, auto x, auto) { return d != 0 && x > 10; }),
                                        weft::count([](auto d, auto x, auto) { return d == 0 || x > 10; }),
                                        weft::sum([](auto d, auto x, auto) { return weft::if_else(d == 0, -1, x); }),
                                        weft::sum([t = weft::view(table)](auto d, auto, auto) {
                                          return weft::if_else(d < t.size(), t[d], 0);
                                        }));
    CHECK((results == std::tuple{1U, 2U, 24, 19}));
    CHECK(divisors.where([](auto d) { return d != 0; }).select(share).to_vector() == ints{20, 5});
  });
}

TEST_CASE("a value faults even where it cannot change the result") {
  CHECK_REFUSED(weft::from(ints{5, 0}).sum([](auto d) { return (100 / d & 0) * 0; }), "division by zero", at_row(1));
}

TEST_CASE("a captured zero faults only on a row that is kept") {
  const auto total = [](int rows, int from, int divisor) {
    return weft::iota(rows).where([=](auto row) { return row >= from; }).sum([=](auto) {
      return weft::min(60, 70) / divisor;
    });
  };
  CHECK(total(10, 7, 6) == 30);
  CHECK(total(0, 0, 0) == 0);
  CHECK(total(10, 10, 0) == 0);
  CHECK_REFUSED(total(10, 7, 0), "division by zero", at_row(7));
}

TEST_CASE("a row after the one that decides any or all cannot fault") {
  const auto is_large = [](auto d) { return 100 / d > 50; };
  const auto is_small = [](auto d) { return 100 / d <= 50; };
  const std::size_t middle = many_rows() / 2;
  on_each_schedule([&] {
    for (const std::size_t gap : {std::size_t{1}, middle}) {
      ints divisors = zeros_at({middle});
      const auto rows = weft::from(divisors);
      divisors[middle + gap] = 1;
      CHECK_REFUSED(rows.any(is_large), "division by zero", at_row(middle));
      CHECK_REFUSED(rows.all(is_small), "division by zero", at_row(middle));
      CHECK_REFUSED(rows.aggregate(weft::count(), weft::any(is_large)), "division by zero", at_row(middle));

      divisors[middle - gap] = 1;
      CHECK(rows.any(is_large));
      CHECK(!rows.all(is_small));
      CHECK((rows.aggregate(weft::count(), weft::any(is_large)) == std::tuple{many_rows(), true}));
    }
  });
}

TEST_CASE("among several aggregates, the fault is that of the lowest row that one of them needs") {
  const ints table{1, 2, 3};
  const auto run = [t = weft::view(table)](const ints& divisors, const ints& indices) {
    return weft::from(divisors, indices)
        .aggregate(weft::any([](auto d, auto) { return 100 / d > 50; }), weft::sum([=](auto, auto i) { return t[i]; }));
  };
  on_each_level([&] {
    CHECK_REFUSED(run({5, 0, 5}, {0, 0, 41}), "division by zero", at_row(1));
    CHECK_REFUSED(run({5, 5, 0}, {0, 41, 0}), "index 41", at_row(1));
    CHECK_REFUSED(run({1, 0, 0}, {0, 0, 41}), "index 41", at_row(2));
  });
}

TEST_CASE("a fault in place is still explained") {
  on_each_schedule([] {
    const std::size_t row = many_rows() / 3;
    ints divisors = zeros_at({row});
    divisors[row - 1] = 101;  // whose share is 0
    weft::buffer<int> stored(divisors);
    CHECK_REFUSED(weft::from(divisors).select(share).into(divisors), "division by zero", at_row(row));
    CHECK_REFUSED(weft::from(stored).select(share).into(stored), "division by zero", at_row(row));
  });
}

TEST_CASE_TEMPLATE("a bad index is named with the size, and reads nothing", Index, std::int8_t, std::uint64_t) {
  const fenced<double> memory(3);
  const auto look_up = [](std::span<const double> table, std::vector<Index> indices) {
    return weft::from(indices).select([t = weft::view(table)](auto i) { return t[i]; }).to_vector();
  };
  on_each_level([&] {
    for (const std::span<double> table : {memory.all().first(3), memory.all().last(3)}) {
      std::iota(table.begin(), table.end(), 0.5);
      CHECK(look_up(table, {2, 0, 1}) == std::vector{2.5, 0.5, 1.5});
      // The low half of the last is 0, if it is wide.
      for (const Index bad : {Index{3}, static_cast<Index>(-1), from_bits<Index>(sign_bit(scalar_of<Index>))})
        CHECK_REFUSED(look_up(table, {0, bad, 100}), "index " + std::to_string(bad) + " ", "size 3", at_row(1));
    }
    CHECK_REFUSED(look_up(memory.all().last(0), {0}), "index 0", "size 0");
    CHECK(look_up({}, {}).empty());
  });
}

TEST_CASE("a fault in the operation of a reduce is reported, unless no row reaches it") {
  const auto product = [](int rows, int from, int modulus) {
    return weft::iota(rows).where([=](auto row) { return row >= from; }).reduce(1, [=](auto a, auto b) {
      return a * b % modulus;
    });
  };
  on_each_schedule([&] {
    CHECK(product(11, 1, 11) == 10);
    CHECK_REFUSED(product(11, 10, 0), "division by zero", "reduce");
    CHECK(product(11, 11, 0) == 1);
    CHECK(product(0, 0, 0) == 1);
  });
}

TEST_CASE("the operation of a reduce is given only totals of distinct rows") {
  const auto add_up = [](const ints& values, int most) {
    ints numbers(static_cast<std::size_t>(most) + 1);
    std::iota(numbers.begin(), numbers.end(), 0);
    return weft::from(values).reduce(0, [t = weft::view(numbers)](auto a, auto b) { return t[a + b]; });
  };
  on_each_schedule([&] {
    for (const std::size_t rows : {std::size_t{2}, std::size_t{7}, std::size_t{200}, many_rows()}) {
      ints values(rows);
      values.back() = 9;
      CHECK(add_up(values, 9) == 9);
      values.front() = 1;
      CHECK_REFUSED(add_up(values, 9), "index 10", "size 10");
    }
  });
}

TEST_CASE("unchecked work does not fault, and its sound rows are right") {
  const ints table{7, 8, 9};
  const auto rows =
      weft::from(ints{2, 0, 1'000'000'000, 1}).select([t = weft::view(table)](auto i) { return t[i] + 100 / i; });
  on_each_level([&] {
    const ints got = rows.with(weft::unchecked).to_vector();
    CHECK(got.at(0) == 59);
    CHECK(got.at(3) == 108);
  });
}
