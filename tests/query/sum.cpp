#include <weft/weft.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;
using std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t;
using weft::detail::int128;

namespace {
template <class T>
constexpr long double error_bound = sizeof(T) == 4 ? 4e-6L : 1e-14L;

/// Checks the error bound, and that every SIMD level and thread count gives the same bits.
template <class T>
void check_float_sum(const std::vector<T>& values) {
  long double total = 0, lost = 0, magnitudes = 0;  // Kahan's sum
  for (const T each : values) {
    const long double term = each - lost, next = total + term;
    lost = (next - total) - term;
    total = next;
    magnitudes += std::abs(each);
  }
  const T first = weft::from(values).sum();
  CHECK(std::abs(first - total) <= error_bound<T> * magnitudes);
  on_each_schedule([&] { CHECK(to_bits(weft::from(values).sum()) == to_bits(first)); });
}
}  // namespace

TEST_CASE_TEMPLATE("a float sum is within its bound, with the same bits however it is run", T, float, double) {
  for (const std::size_t rows : {std::size_t{1}, std::size_t{37}, std::size_t{1'000}, many_rows()}) {
    INFO(rows, " rows");
    check_float_sum(random_values<T>(rows, rows));
    check_float_sum(std::vector<T>(rows, T(0.1)));
  }
  // Each small term is lost in full if it is added to one of the large ones.
  for (const std::size_t large_terms : {1U, 32U, 512U}) {
    std::vector<T> values(many_rows(), std::numeric_limits<T>::epsilon() / 2);
    std::fill_n(values.begin(), large_terms, T{1});
    check_float_sum(values);
  }
}

TEST_CASE_TEMPLATE("a float sum keeps infinities, NaN and subnormals", T, float, double) {
  using limits = std::numeric_limits<T>;
  const auto sum_with = [](T first, T last) {
    std::vector<T> values(many_rows());
    values.front() = first;
    values.back() = last;
    return weft::from(values).sum();
  };
  on_each_level([&] {
    CHECK(sum_with(limits::infinity(), 1) == limits::infinity());
    CHECK(sum_with(-limits::max(), -limits::max()) == -limits::infinity());
    CHECK(std::isnan(sum_with(limits::infinity(), -limits::infinity())));
    CHECK(std::isnan(sum_with(1, limits::quiet_NaN())));
    CHECK(sum_with(limits::denorm_min(), limits::denorm_min()) == 2 * limits::denorm_min());
  });
}

TEST_CASE_TEMPLATE("integer sums widen, and averages lose nothing to overflow", T, int8_t, uint8_t, int16_t, uint16_t,
                   int32_t, uint32_t, int64_t, uint64_t) {
  using limits = std::numeric_limits<T>;
  using wide = std::conditional_t<limits::is_signed, int64_t, uint64_t>;
  std::vector<T> cancelling(1'000, limits::max());
  cancelling.resize(2'001, limits::min());
  for (const std::vector<T>& values : {random_values<T>(many_rows(), 1), std::vector<T>(many_rows(), limits::max()),
                                       std::vector<T>(many_rows(), limits::min()), cancelling}) {
    const int128 total = std::accumulate(values.begin(), values.end(), int128{0});
    on_each_schedule([&] {
      const std::tuple<wide, std::optional<double>> got = weft::from(values).aggregate(weft::sum(), weft::average());
      CHECK(std::get<0>(got) == static_cast<wide>(total));
      CHECK(std::get<1>(got).value() == static_cast<double>(total) / static_cast<double>(values.size()));
    });
  }
}

TEST_CASE("a narrow column filters a wide one, and what is dropped leaves no trace") {
  const auto flags = random_values<uint8_t>(many_rows(), 1);
  std::vector<double> amounts;
  double wanted = 0;
  for (const uint8_t each : flags) {
    amounts.push_back(each >= 200 ? static_cast<double>(amounts.size()) : std::nan(""));
    wanted += each >= 200 ? amounts.back() : 0;
  }
  const auto rows = weft::from(flags, amounts).where([](auto flag, auto) { return flag >= 200; });
  on_each_schedule([&] { CHECK(rows.sum([](auto, auto amount) { return amount; }) == wanted); });
}

TEST_CASE("a float sum of a billion ones" * large()) {
  const int rows = is_simulated() ? 20'000'000 : 1'000'000'000;  // either is past 2^24, where a plain sum stops
  if (is_simulated()) MESSAGE("skipped in part: a simulator takes only ", rows, " rows");
  const float first = weft::repeat(1.0F, rows).sum();
  CHECK(std::abs(first - static_cast<long double>(rows)) <= error_bound<float> * rows);
  const float tenths = weft::repeat(0.1F, rows).sum();
  CHECK(std::abs(tenths / (0.1F * static_cast<long double>(rows)) - 1) <= error_bound<float>);
  on_each_thread_count([&] {
    CHECK(weft::repeat(1.0F, rows).sum() == first);
    CHECK(weft::repeat(0.1F, rows).sum() == tenths);
  });
}
