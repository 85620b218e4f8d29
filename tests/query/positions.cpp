// The stages that depend on where a row stands.
#include <weft/weft.hpp>

#include <algorithm>
#include <numeric>

#include "../support/keys.hpp"

using namespace tests;
using ints = std::vector<int>;

namespace {
constexpr auto is_odd = [](auto x) { return x % 2 == 1; };

ints counting(int first, int last) {
  ints values(std::size_t(std::max(last - first, 0)));
  std::iota(values.begin(), values.end(), first);
  return values;
}
}  // namespace

TEST_CASE("skip, take and reverse, at every edge") {
  for (const int rows : {0, 1, 70, 1'000}) {
    const ints values = counting(0, rows);
    for (const auto& [skipped, taken] : {std::pair{0, 0}, {0, 2'000}, {1, 64}, {69, 2}, {2'000, 1}}) {
      ints wanted = counting(skipped, std::min(rows, skipped + taken));
      std::reverse(wanted.begin(), wanted.end());
      const auto stages = weft::from(values).skip(skipped).take(taken).reverse();
      on_each_level([&] { CHECK(stages.to_vector() == wanted); });
    }
  }
  CHECK_REFUSED(weft::iota(3).take(-1), "take", "negative");
  CHECK_REFUSED(weft::iota(3).skip(-1), "skip", "negative");
}

TEST_CASE("no row after those that take or first needs can fault") {
  ints divisors(operator_rows(), 2);
  divisors[3] = divisors[divisors.size() - 5] = 1;
  divisors[divisors.size() - 4] = 0;
  const auto ones = weft::from(divisors).where([](auto x) { return 1 / x == 1; });
  on_each_thread_count([&] {
    CHECK(ones.take(2).to_vector() == ints{1, 1});
    CHECK_REFUSED(ones.take(3).to_vector(), "division by zero", "row " + std::to_string(divisors.size() - 4));
  });
  CHECK(weft::iota(1LL << 60).where(is_odd).first() == 1);
}

TEST_CASE("nor can it in an earlier pass") {
  ints divisors{1, 1, 1, 1, 1, 0, 1};
  const auto counts = weft::from(divisors).select([](auto x) { return 1 / x; }).inclusive_scan();
  const auto above = [](int bound) { return [=](auto count) { return count > bound; }; };
  CHECK(counts.any(above(4)));
  CHECK(counts.where(above(4)).first() == 5);
  CHECK_REFUSED(counts.any(above(5)), "division by zero", "row 5");
  CHECK_REFUSED(counts.where(above(5)).first(), "division by zero", "row 5");
  divisors[0] = 0;
  CHECK(counts.where(above(5)).take(0).to_vector().empty());
}

TEST_CASE("first, last and contains") {
  const auto odd = [](const ints& values) { return weft::from(values).where(is_odd); };
  CHECK(odd({2, 3, 5, 6}).last() == 5);
  CHECK(!odd({2}).last());
  CHECK(numbered(odd_keys).contains(-1.5, 4));
  CHECK(!numbered(odd_keys).contains(-1.5, 5));
}

TEST_CASE("take_while and skip_while look only at the rows that are kept") {
  const auto between = [](const ints& values) {
    return weft::from(values)
        .where(is_odd)
        .skip_while([](auto x) { return x < 5; })
        .take_while([](auto x) { return x > 2; })
        .to_vector();
  };
  CHECK(between({1, 8, 3, 7, 0, 3, 1, 9}) == ints{7, 3});
  CHECK(between({5, 9}) == ints{5, 9});
  CHECK(between({1, 3}).empty());
  CHECK(between({}).empty());
}

TEST_CASE("no row number is taken from an operator that gave no rows") {
  const auto after = [](const ints& values) {
    return weft::iota(2).concat(weft::from(values).where(is_odd).skip(1)).to_vector();
  };
  for (const std::size_t rows : {8U, 1'000U}) {
    static_cast<void>(weft::repeat(1LL << 44, rows).to_buffer().read());  // memory that is soon used again
    CHECK(after(ints(rows, 2)) == ints{0, 1});
  }
}

TEST_CASE("concat, enumerate and lag") {
  using rows = std::vector<std::tuple<std::int64_t, int, std::int64_t, int>>;
  const auto lagged = [](const ints& first, const ints& second, int distance) {
    return weft::from(first).concat(weft::from(second).where(is_odd)).enumerate().lag(distance, -1, 9).to_vector();
  };
  CHECK((lagged({4, 6}, {1, 2, 3}, 2) == rows{{0, 4, -1, 9}, {1, 6, -1, 9}, {2, 1, 0, 4}, {3, 3, 1, 6}}));
  CHECK((lagged({}, {5}, 0) == rows{{0, 5, 0, 5}}));
  CHECK((lagged({8}, {}, INT32_MAX) == rows{{0, 8, -1, 9}}));
  CHECK(lagged({}, {}, 1).empty());
}
