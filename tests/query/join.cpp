#include <weft/weft.hpp>

#include <map>

#include "../support/keys.hpp"

using namespace tests;
using ints = std::vector<int>;
using pairs = std::vector<std::tuple<int, int>>;

namespace {
constexpr auto positions = [](auto, auto left, auto, auto right) { return std::tuple{left, right}; };

void check_joins(const longs& left, const longs& right) {
  std::map<std::int64_t, ints> matches;
  for (int row = 0; const std::int64_t key : right) matches[key].push_back(row++);
  pairs inner, outer;
  ints matched, unmatched;
  for (int row = 0; const std::int64_t key : left) {
    for (const int other : matches[key]) inner.emplace_back(row, other), outer.emplace_back(row, other);
    if (matches[key].empty()) outer.emplace_back(row, -1);
    (matches[key].empty() ? unmatched : matched).push_back(row++);
  }
  const auto a = numbered(left), b = numbered(right);
  CHECK((a.join(b, first_column, first_column).select(positions).to_vector() == inner));
  CHECK((a.left_join(b, first_column, first_column, 0, -1).select(positions).to_vector() == outer));
  CHECK((a.semi_join(b, first_column, first_column).select(second_column).to_vector() == matched));
  CHECK((a.anti_join(b, first_column, first_column).select(second_column).to_vector() == unmatched));
}
}  // namespace

TEST_CASE("each kind of join gives its rows by left row, and then by right row") {
  on_hard_keys([](const longs& keys) {
    const longs part(keys.begin(), keys.begin() + std::min<std::ptrdiff_t>(std::ssize(keys), 50'000));
    longs few{5, 5};
    for (std::size_t row = 0; row < part.size(); row += 1 + part.size() / 6) few.push_back(part[row]);
    check_joins(part, few);
    check_joins(few, part);
  });
  check_joins({1, 2}, {});
}

TEST_CASE("keys of different types join by value, after filters on both sides") {
  const std::vector<std::uint32_t> codes{7, UINT32_MAX, 7, 7, 7, 7, 7, 7, 7, 7};
  const std::vector<double> reals{-0.0, std::nan(""), 0.0, -1.5, 0.0};
  const ints numbers{7, -1, 7, 7, 7};
  const auto found =
      weft::from(odd_keys, weft::iota(10), codes)
          .where([](auto, auto row, auto) { return row != 0; })
          .join(
              weft::from(reals, weft::iota(5), numbers).where([](auto, auto row, auto) { return row != 2; }),
              [](auto real, auto, auto code) { return std::tuple{real, code}; },
              [](auto real, auto, auto code) { return std::tuple{real, code}; })
          .select([](auto, auto left, auto, auto, auto right, auto) { return std::tuple{left, right}; });
  CHECK((found.to_vector() == pairs{{2, 0}, {2, 4}, {4, 3}, {8, 0}, {8, 4}, {9, 0}, {9, 4}}));
}

TEST_CASE("a default that its column cannot hold is refused") {
  const longs keys{1};
  CHECK_REFUSED(numbered(keys).left_join(numbered(keys), first_column, first_column, 0, 1LL << 40), "default",
                "int32_t");
  CHECK_REFUSED(numbered(keys).left_join(numbered(keys), first_column, first_column, 0.5, 0), "default", "int64_t");
}

TEST_CASE("a join or a grouping that cannot fit is an error, and the device goes on" * large()) {
  const longs keys(is_simulated() ? 1 << 16 : 1 << 22, 3);
  CHECK_REFUSED(numbered(keys).join(numbered(keys), first_column, first_column).select(positions).to_vector(),
                is_run_on("cpu") ? "out of memory" : "limit");
  CHECK_REFUSED(weft::from(keys).group_by(first_column, 1LL << 50).aggregate().to_vector(),
                is_run_on("cpu") ? "out of memory" : "limit");
  check_joins({3}, {3, 3});
}
