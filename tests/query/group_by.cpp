#include <weft/weft.hpp>

#include <map>

#include "../support/keys.hpp"

using namespace tests;
using ints = std::vector<int>;

constexpr auto rough_mean = weft::average([](auto, auto x) { return weft::cast<float>(x); });

TEST_CASE("groups are those of a std::map") {
  on_hard_keys([](const longs& keys) {
    using row = std::tuple<std::int64_t, std::size_t, std::int64_t, int, int, bool>;
    std::map<std::int64_t, row> groups;
    for (int position = 0; const std::int64_t key : keys) {
      auto& [own, count, sum, first, most, has_odd] =
          groups.try_emplace(key, key, 0, 0, position, 0, false).first->second;
      ++count, sum += position, most = position, has_odd |= position % 2 == 1;
      ++position;
    }
    std::vector<row> wanted;
    for (const auto& each : groups) wanted.push_back(each.second);
    const auto odd = [](auto, auto position) { return position % 2 == 1; };
    CHECK((numbered(keys)
               .group_by(first_column)
               .aggregate(weft::count(), weft::sum(second_column), weft::first(second_column), weft::max(second_column),
                          weft::any(odd))
               .to_vector() == wanted));
  });
}

TEST_CASE("all NaNs are one key, and so are the zeros, in a tuple of any width" * large()) {
  const auto groups = numbered(odd_keys)
                          .group_by([](auto key, auto row) {
                            return std::tuple{row > 8, weft::cast<double>(key), weft::cast<std::int8_t>(-3), key};
                          })
                          .aggregate(weft::count())
                          .to_vector();
  std::vector<float> keys;
  std::vector<std::size_t> counts;
  for (const auto& [late, wide, small, key, count] : groups) {
    CHECK((small == -3 && same(wide, double{key}) && late == (keys.size() == 6)));
    keys.push_back(key), counts.push_back(count);
  }
  CHECK(same_rows(keys, std::vector{-infinite_key, -1.5F, 0.0F, 0x1p-149F, infinite_key, nan_key, 0.0F}));
  CHECK(counts == std::vector<std::size_t>{1, 1, 3, 1, 1, 2, 1});
}

TEST_CASE("dense groups keep the empty ones, and refuse a key outside them") {
  const auto groups = [](const ints& keys, int count) {
    return numbered(keys)
        .where([](auto key, auto) { return key != 99; })
        .group_by(first_column, count)
        .aggregate(weft::count(), weft::min(second_column), weft::max_by(second_column))
        .to_vector();
  };
  using rows = decltype(groups({}, 0));
  CHECK((groups({2, 99, 0, 2}, 4) ==
         rows{{0, 1, 2, 0, 2}, {1, 0, INT32_MAX, 0, 0}, {2, 2, 0, 2, 3}, {3, 0, INT32_MAX, 0, 0}}));
  CHECK((groups({}, 1) == rows{{0, 0, INT32_MAX, 0, 0}}));
  CHECK(groups({99}, 0).empty());
  CHECK_REFUSED(groups({1, 4}, 4), "key 4", "4 groups");
  CHECK_REFUSED(groups({1}, 0), "key 1", "0 groups");
  CHECK_REFUSED(groups({1, -2}, 4), "key -2");
  CHECK_REFUSED(groups({}, -1), "negative");
  CHECK_REFUSED(weft::from(std::vector<std::uint8_t>{1}).group_by(first_column, 257), "uint8_t", "257");
}

TEST_CASE("float sums of groups are within their bound, and repeat bit for bit") {
  for (const std::size_t count : {std::size_t{3}, operator_rows() / 3}) {
    const longs keys = random_below(operator_rows() / 3 * 4, count);  // so that a CPU sorts the many
    const auto values =
        make_column<double>(keys.size(), [](auto, auto& random) { return double(random()) / double(random() | 1); });
    const auto sums = weft::from(keys, values).group_by(first_column).aggregate(weft::sum(second_column), rough_mean);
    const auto first = sums.to_vector();
    on_each_schedule([&] { CHECK((sums.to_vector() == first)); });

    std::vector<long double> wanted(count), rows(count);
    for (std::size_t i = 0; i < keys.size(); ++i)
      wanted[std::size_t(keys[i])] += values[i], ++rows[std::size_t(keys[i])];
    CHECK(std::all_of(first.begin(), first.end(), [&](const auto& group) {
      const auto [key, sum, mean] = group;
      const long double exact = wanted[std::size_t(key)];
      return std::abs(sum - exact) <= 1e-14 * exact && std::abs(mean * rows[std::size_t(key)] - exact) <= 1e-6 * exact;
    }));
  }
}

TEST_CASE("an infinity stays in its group's sum") {
  std::vector<double> values(200, 1);
  values[1] = values[198] = std::numeric_limits<double>::infinity();
  const longs keys = make_column(200, [](auto row, auto&) { return row % 2; });
  const auto groups =
      weft::from(keys, values).group_by(first_column).aggregate(weft::sum(second_column), rough_mean).to_vector();
  CHECK((std::get<1>(groups[0]) == values[1] && std::get<1>(groups[1]) == values[1]));
}

TEST_CASE("a group's reduce takes captures and reports its faults, and its mean cannot wrap") {
  const ints table{0, 1, 2, 3};
  const auto groups = [&](const longs& values, std::int64_t divisor) {
    const auto looked_up = [at = weft::view(table)](auto a, auto b) { return at[a + b]; };
    return weft::from(values)
        .group_by([=](auto x) { return x / divisor > 0; })
        .aggregate(weft::average(), weft::reduce(0, looked_up, [](auto) { return 1; }))
        .to_vector();
  };
  CHECK((groups({INT64_MAX, -4, INT64_MAX, -5, INT64_MAX}, 1) ==
         std::vector{std::tuple{false, -4.5, 2}, {true, 0x1p63, 3}}));
  CHECK_REFUSED(groups({1, 1, 1, 1}, 1), "indexed out of bounds");
  CHECK_REFUSED(groups({1, 1}, 0), "division by zero", "row 0");
}

TEST_CASE("variance is right far from zero, and says when there are too few rows") {
  const auto variances = [](const std::vector<double>& values) {
    return weft::from(values).aggregate(weft::variance(weft::population), weft::variance(weft::sample), weft::count());
  };
  const std::size_t rows = operator_rows() / 2 * 2;
  const auto [population, sample, count] =
      variances(make_column<double>(rows, [](auto row, auto&) { return 1e9 + double(row % 2 * 4); }));
  CHECK(population.value() == doctest::Approx(4).epsilon(1e-6));
  CHECK(sample.value() / population.value() == doctest::Approx(double(rows) / double(rows - 1)).epsilon(1e-14));
  CHECK(count == rows);
  CHECK((variances({5}) == std::tuple{0.0, std::nullopt, 1U}));
  CHECK((variances({}) == std::tuple{std::nullopt, std::nullopt, 0U}));
}

TEST_CASE("min_by and max_by take the first of a tie, and a NaN before all") {
  const auto picks = [](const std::vector<float>& keys) {
    return numbered(keys).aggregate(weft::min_by(first_column, second_column),
                                    weft::max_by(first_column, second_column), weft::last(second_column));
  };
  CHECK((picks({0.0F, 3, -0.0F, 3, 1}) == std::tuple{0, 1, 4}));
  CHECK((picks(odd_keys) == std::tuple{1, 1, 9}));
  CHECK((picks({}) == std::tuple{std::nullopt, std::nullopt, std::nullopt}));
}

TEST_CASE_TEMPLATE("an exact sum is rounded once" * large(), T, float, double) {
  using limits = std::numeric_limits<T>;
  const auto sum = [](const std::vector<T>& values) { return weft::from(values).sum(weft::exact); };
  const T half_ulp = limits::epsilon() / 2, tiny = limits::denorm_min(), huge = limits::max(),
          infinity = limits::infinity();
  CHECK(same(sum({}), T{0}));
  CHECK(sum({huge, huge, tiny, -huge, -huge}) == tiny);
  CHECK(sum({1, half_ulp}) == 1);
  CHECK(sum({1, half_ulp, tiny}) == 1 + 2 * half_ulp);
  CHECK(sum({-1, -3 * half_ulp}) == -1 - 4 * half_ulp);
  CHECK(sum({limits::min(), -tiny}) == limits::min() - tiny);
  CHECK(sum({-huge, -huge}) == -infinity);
  CHECK(sum({huge, -infinity}) == -infinity);
  CHECK(std::isnan(sum({infinity, -infinity})));
  CHECK(std::isnan(sum({1, limits::quiet_NaN(), infinity})));

  // Each value has at most 24 bits, and all together fewer than 64, so integers give the exact total.
  const longs whole = make_column(
      operator_rows(), [](auto, auto& random) { return (random() % (1 << 24) - (1 << 23)) << random() % 19; });
  CHECK(sum({whole.begin(), whole.end()}) ==
        static_cast<T>(std::accumulate(whole.begin(), whole.end(), std::int64_t{0})));
}
