#include <weft/weft.hpp>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "../support/keys.hpp"

using namespace tests;

namespace {
std::vector<std::size_t> scan_lengths() {
  if (is_simulated()) return {0, 1, 9, operator_rows()};
  return {0, 1, 7, 8, 9, 16, 17, 255, 1'025, 16'384, 16'385, many_rows()};
}
}  // namespace

TEST_CASE_TEMPLATE("integer scans widen, and are those of the standard algorithms", T, std::uint8_t, std::int32_t) {
  using wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  for (const std::size_t length : scan_lengths()) {
    const std::vector<T> values = random_values<T>(length, 1);
    std::vector<wide> inclusive(length), exclusive(length);
    std::inclusive_scan(values.begin(), values.end(), inclusive.begin(), std::plus<wide>{}, wide{0});
    std::exclusive_scan(values.begin(), values.end(), exclusive.begin(), wide{0});
    INFO("rows: ", length);
    on_each_schedule([&] {
      CHECK((weft::from(values).inclusive_scan().to_vector() == inclusive));
      CHECK(std::ranges::equal(weft::from(values).exclusive_scan().to_buffer().read(), exclusive));
    });
  }
}

TEST_CASE_TEMPLATE("float scans are within their bound, repeat bit for bit, and work in place", T, float, double) {
  const auto values =
      make_column<T>(operator_rows(), [](auto, auto& random) { return 0.1 * double(random() % 1'000); });
  const std::vector<T> first = weft::from(values).inclusive_scan().to_vector();
  on_each_schedule([&] {
    std::vector<T> own = values;
    weft::from(own).inclusive_scan().into(own);
    CHECK((own == first));
  });
  std::size_t wrong = 0;
  for (std::pair<long double, std::size_t> exact; const T each : values) {
    exact.first += each;
    wrong += std::abs(first[exact.second++] - exact.first) > (sizeof(T) == 4 ? 4e-6 : 1e-14) * exact.first ? 1U : 0U;
  }
  CHECK(wrong == 0);
  const T infinity = std::numeric_limits<T>::infinity();
  CHECK(weft::from(std::vector<T>{1, infinity, 1}).inclusive_scan().to_vector() ==
        std::vector<T>{1, infinity, infinity});
}

TEST_CASE("a scan's operation need not commute, and follows a filter") {
  const auto latest = [](auto before, auto next) { return weft::if_else(next == 0, before, next); };
  const longs values =
      make_column(operator_rows(), [](auto, auto& random) { return random() % 50 == 0 ? random() % 9 : 0; });
  longs wanted{0};
  for (const std::int64_t each : values)
    if (each != 4) wanted.push_back(each == 0 ? wanted.back() : each);
  wanted.pop_back();
  const auto filled = weft::from(values).where([](auto x) { return x != 4; }).exclusive_scan(std::int64_t{0}, latest);
  on_each_thread_count([&] { CHECK((filled.take(values.size()).to_vector() == wanted)); });
  wanted.resize(200);
  CHECK((filled.take(wanted.size()).to_vector() == wanted));
}

TEST_CASE("a scan in place names its fault") {
  on_each_thread_count([] {
    longs divisors(operator_rows(), 1);
    divisors[divisors.size() / 8] = 0;
    CHECK_REFUSED(weft::from(divisors).select([](auto x) { return 100 / x; }).inclusive_scan().into(divisors),
                  "division by zero");
  });
}

TEST_CASE("a scan that is too long for the cache" * large() * cpu_only()) {
  const int rows = 4'200'003;
  longs sums(rows + 1);
  on_each_level([&] {
    weft::iota(rows).inclusive_scan().into(std::span(sums).subspan(1));
    CHECK(std::ranges::equal(
        sums, std::views::iota(0LL, rows + 1LL) | std::views::transform([](auto n) { return n * (n - 1) / 2; })));
  });
}

TEST_CASE("each window is that of a plain loop") {
  const longs values = random_below(std::min<std::size_t>(operator_rows(), 3'001), 1'000);
  for (const std::size_t length : {std::size_t{1}, std::size_t{2}, std::size_t{37}, values.size(), values.size() + 1}) {
    std::vector<std::tuple<std::int64_t, std::int64_t, int>> wanted;
    for (auto first = values.begin(); std::size_t(values.end() - first) >= length; ++first) {
      const auto last = first + std::ptrdiff_t(length);
      wanted.emplace_back(std::accumulate(first, last, std::int64_t{0}), *std::min_element(first, last),
                          std::max_element(first, last) - values.begin());
    }
    INFO("length: ", length);
    on_each_thread_count([&] {
      CHECK((numbered(values)
                 .window(length, weft::sum(first_column), weft::min(first_column),
                         weft::max_by(first_column, second_column))
                 .to_vector() == wanted));
    });
  }
  CHECK_REFUSED(weft::from(values).window(0, weft::sum()), "length 0");
}

TEST_CASE("a rolling sum does not drift, and forgets an infinity" * large()) {
  auto values = make_column<float>(is_simulated() ? operator_rows() : 10'000'000,
                                   [](auto, auto& random) { return random() % 1'000'003; });
  values[5] = infinite_key;
  std::fill(values.end() - 1'000, values.end(), 0x1p-20F);
  const std::vector<float> sums = weft::from(values).window(1'000, weft::sum()).to_vector();
  CHECK(sums[5] == infinite_key);
  CHECK(sums[6] == static_cast<float>(std::accumulate(&values[6], &values[1'006], 0.0)));
  CHECK(sums.back() == 1'000 * 0x1p-20F);
}
