#include <weft/weft.hpp>

#include <algorithm>
#include <numeric>
#include <set>

#include "../support/keys.hpp"

using namespace tests;
using ints = std::vector<int>;

namespace {
ints positions_by(std::size_t rows, auto less) {
  ints positions(rows);
  std::iota(positions.begin(), positions.end(), 0);
  // Not std::stable_sort, in which libstdc++ 12 calls a function that Clang warns of.
  std::sort(positions.begin(), positions.end(), [&](int a, int b) {
    return a < b ? !less(std::size_t(b), std::size_t(a)) : less(std::size_t(a), std::size_t(b));
  });
  return positions;
}

auto starting(auto values, std::size_t count) {
  values.resize(std::min(count, values.size()));
  return values;
}
}  // namespace

TEST_CASE("a sort and its first rows are those of a stable sort") {
  on_hard_keys([](const longs& keys) {
    const ints wanted = positions_by(keys.size(), [&](auto a, auto b) { return keys[a] < keys[b]; });
    const auto sorted = numbered(keys).order_by(first_column).select(second_column);
    for (const std::size_t count : {SIZE_MAX, std::size_t{0}, std::size_t{5}, keys.size() / 40})
      CHECK((sorted.take(count).to_vector() == starting(wanted, count)));
  });
}

TEST_CASE("plain columns are sorted straight into their outputs") {
  on_hard_keys([](const longs& keys) {
    const auto tags = make_column<std::int16_t>(keys.size(), [](auto row, auto&) { return row; });
    std::vector<std::tuple<std::int64_t, std::int16_t>> wanted;
    for (const int row : positions_by(keys.size(), [&](auto a, auto b) { return keys[a] < keys[b]; }))
      wanted.emplace_back(keys[std::size_t(row)], tags[std::size_t(row)]);
    CHECK((weft::from(keys, tags).order_by(first_column).to_vector() == wanted));
  });
}

TEST_CASE("bare integers are sorted straight into their output") {
  on_hard_keys([](const longs& keys) {
    longs wanted = keys, output(keys.size() + 1, 9);
    std::sort(wanted.begin(), wanted.end(), std::greater{});
    const auto sorted = weft::from(keys).order_by_descending();
    CHECK((sorted.take(3).to_vector() == starting(wanted, 3)));
    CHECK(sorted.into(output) == keys.size());
    wanted.push_back(9);
    CHECK((output == wanted));
  });
  longs values{1, 2, 3}, short_output{7, 7};
  CHECK_REFUSED(weft::from(values).order_by_descending().into(short_output), "too short");
  CHECK(short_output == longs{7, 7});
  CHECK_REFUSED(weft::from(values).order_by_descending().into(values), "overlaps", "moves");
}

TEST_CASE("NaN is last in both directions, and the zeros tie") {
  const auto rows = numbered(odd_keys);
  CHECK(rows.order_by(first_column).select(second_column).to_vector() == ints{6, 4, 0, 2, 8, 9, 7, 3, 1, 5});
  CHECK(rows.order_by_descending(first_column).select(second_column).to_vector() == ints{3, 7, 0, 2, 8, 9, 4, 6, 1, 5});
}

TEST_CASE("later keys of any width settle ties, after a filter") {
  const std::size_t rows = operator_rows() / 4;
  const auto small = make_column<std::int8_t>(rows, [](auto, auto& random) { return random() % 7 * 40; });
  const auto wide = make_column<double>(rows + 1, [](auto, auto& random) { return double(random() % 9) - 4.5; });
  ints wanted = positions_by(rows, [&](auto a, auto b) {
    return std::tuple{small[a], a % 2 == 0, wide[b], b % 3} < std::tuple{small[b], b % 2 == 0, wide[a], a % 3};
  });
  std::erase_if(wanted, [](int row) { return row % 5 == 0; });
  const auto sorted = weft::from(small, weft::iota(int(rows)), std::span(wide).first(rows))
                          .where([](auto, auto row, auto) { return row % 5 != 0; })
                          .order_by([](auto key, auto row, auto) { return std::tuple{key, row % 2 == 0}; })
                          .then_by_descending([](auto, auto, auto key) { return key; })
                          .then_by([](auto, auto row, auto) { return -(row % 3); })
                          .select(second_column);
  CHECK((sorted.take(rows).to_vector() == wanted));
  CHECK((sorted.take(std::size_t{4}).to_vector() == starting(wanted, 4)));
}

TEST_CASE("distinct keeps first occurrences in order") {
  on_hard_keys([](const longs& keys) {
    longs wanted;
    std::set<std::int64_t> seen;
    std::copy_if(keys.begin(), keys.end(), std::back_inserter(wanted),
                 [&](auto key) { return seen.insert(key).second; });
    CHECK((weft::from(keys).distinct().to_vector() == wanted));
  });
  CHECK(numbered(odd_keys).distinct(first_column).select(second_column).to_vector() == ints{0, 1, 3, 4, 6, 7});
}
