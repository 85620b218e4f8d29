#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <random>

#include "queries.hpp"
#include "ranks.hpp"

using namespace tests;

namespace {
/// The same on every rank. The values are whole, so that their sums are exact, and they often tie.
sample random_rows(std::size_t count, unsigned keys) {
  std::mt19937 random(keys);
  sample rows;
  while (rows.keys.size() < count) {
    rows.keys.push_back(static_cast<int>(random() % (keys + 1)) - 1);
    rows.divisors.push_back(static_cast<int>(random() % 7) + 1);
    rows.values.push_back(static_cast<double>(random() % 200) - 100);
  }
  return rows;
}

/// This rank's share, when the rank numbered `empty` has none unless it is alone.
sample share_of(const sample& whole, int empty, MPI_Comm ranks = MPI_COMM_WORLD) {
  const int rank = rank_in(ranks), size = size_of(ranks);
  if (size == 1) empty = size;
  const auto start = [&](int of) {
    return std::ssize(whole.keys) * (of - (of > empty ? 1 : 0)) / (size - (empty < size ? 1 : 0));
  };
  const auto part = [&](const auto& all) {
    return std::vector(all.begin() + start(rank), all.begin() + start(rank + 1));
  };
  return {part(whole.keys), part(whole.divisors), part(whole.values), ranks};
}

/// Leaves each rank empty in turn, and then none.
void on_each_spread(const sample& whole, const std::function<void(const sample&)>& body) {
  for (int empty = 0; empty <= size_of(); ++empty) {
    INFO("rank ", rank_in(), ", rows ", whole.keys.size(), ", empty rank ", empty);
    body(share_of(whole, empty));
  }
}

/// One row on each rank, whose divisor is `odd` on the rank numbered `rank`.
sample with_divisor(int rank, int odd, int usual = 1) { return {{0}, {rank_in() == rank ? odd : usual}, {1}}; }

struct plain_group {
  std::vector<double> values;
  std::vector<int> keys, divisors;

  [[nodiscard]] double sum() const { return std::accumulate(values.begin(), values.end(), 0.0); }
  [[nodiscard]] int greatest_divisor() const { return divisors.empty() ? 0 : std::ranges::max(divisors); }
};

std::map<int, plain_group> plain_groups(const sample& whole, bool as_one = false) {
  std::map<int, plain_group> groups;
  for (std::size_t row = 0; row < whole.keys.size(); ++row) {
    if (whole.keys[row] < 0) continue;
    plain_group& each = groups[as_one ? 0 : whole.keys[row]];
    each.keys.push_back(whole.keys[row]);
    each.divisors.push_back(whole.divisors[row]);
    each.values.push_back(whole.values[row]);
  }
  return groups;
}

std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }
}  // namespace

TEST_CASE("aggregates are those of the ranks' rows in order") {
  for (const std::size_t count : {3UL, 40UL, 5000UL}) {
    const sample whole = random_rows(count, 9);
    const plain_group kept = plain_groups(whole, true)[0];
    const auto rows = static_cast<double>(kept.values.size());
    const auto best = std::ranges::max_element(kept.values);
    std::int64_t quotients = 0;
    for (const int each : kept.divisors) quotients += 100 / each;
    double squares = 0;
    for (const double each : kept.values) squares += std::pow(each - kept.sum() / rows, 2);

    on_each_spread(whole, [&](const sample& mine) {
      CHECK(totals_of(mine) == totals(kept.values.size(), quotients, kept.sum(), std::ranges::min(kept.values),
                                      kept.sum() / rows, *best > 90));
      CHECK(greatest_divisor(mine, 0, 16) == kept.greatest_divisor());
      const auto [picked, variance] = picks_of(mine);
      CHECK(picked == std::tuple(kept.keys.begin()[best - kept.values.begin()], *best));
      CHECK(variance.value_or(0) == doctest::Approx(squares / (rows - 1)).epsilon(1e-12));
      CHECK(is_same_on_all(bits_of(variance.value_or(0))));
      CHECK(first_quotient(mine) == 100 / kept.divisors.front());
      CHECK(last_quotient(mine) == 100 / kept.divisors.back());
      CHECK(has_quotient(mine, 100 / kept.divisors.back()));
      CHECK(!has_quotient(mine, 99));
    });
  }
}

TEST_CASE("each terminal runs its own aggregate") {
  on_each_spread({{18, 42, 4, 12, 96, 5}, std::vector(6, 1), std::vector(6, 0.0)},
                 [](const sample& mine) { CHECK(terminals_of(mine.keys) == terminals(6, 4, 96, 29.5, false, 42)); });
  CHECK(terminals_of({}) == terminals(0, {}, {}, {}, true, {}));
}

TEST_CASE("ranks that have no rows, or keep none, give what no rows do") {
  for (const sample& none : {sample{}, sample{{-1}, {0}, {5}}}) {
    CHECK(totals_of(none) == totals());
    CHECK(greatest_divisor(none, 0, 16) == 0);
    CHECK(picks_of(none) == picks());
    CHECK((!first_quotient(none) && !last_quotient(none) && !has_quotient(none, 0)));
    CHECK(bits_of(exact_sum_of(none)) == 0);
    CHECK(groups_of(none).empty());
    CHECK(numbered_groups_of(none, 0, 16).empty());
    CHECK(numbered_groups_of(none, 2, 16) == std::vector<numbered_group>{{0, 0, 0}, {1, 0, 0}});
  }
}

TEST_CASE("a NaN on any rank wins, and the first of two") {
  on_each_spread({{0, 1, 2, 3}, {1, 1, 1, 1}, {5, NAN, 7, NAN}}, [](const sample& mine) {
    CHECK(std::isnan(std::get<3>(totals_of(mine)).value_or(0)));
    CHECK(std::get<0>(std::get<0>(picks_of(mine)).value_or(std::tuple(0, 0))) == 1);
    CHECK(std::isnan(exact_sum_of(mine)));
  });
}

TEST_CASE("an exact sum has the same bits at any number of ranks, and an ordinary one on every rank") {
  sample whole = random_rows(3000, 9);
  std::ranges::fill(whole.keys, 0);
  for (std::size_t row = 0; row < 1500; ++row)
    whole.values[2999 - row] = -(whole.values[row] = std::ldexp(whole.values[row] / 3, static_cast<int>(row) - 750));
  // What is left is just over a tie, in parts that lie on different ranks.
  whole.values[0] = 1, whole.values[1499] = 0x1p-53, whole.values[1500] = 0, whole.values[2999] = 0x1p-900;
  for (int size = 1; size <= size_of(); ++size) {
    const subset some(rank_in() < size ? 0 : 1, -rank_in());
    for (int empty = 0; empty <= size; ++empty) CHECK(exact_sum_of(share_of(whole, empty, some.ranks)) == 1 + 0x1p-52);
  }
  on_each_spread(whole, [](const sample& mine) { CHECK(is_same_on_all(bits_of(std::get<2>(totals_of(mine))))); });
}

TEST_CASE("every rank gets all the groups, in order") {
  for (const unsigned keys : {1U, 30U, 20'000U}) {
    const sample whole = random_rows(keys * 3 + 10, keys);
    std::vector<group> expected;
    std::vector<numbered_group> numbered;
    for (int key = 0; key < static_cast<int>(keys) + 2; ++key) numbered.emplace_back(key, 0, 0);
    for (const auto& [key, each] : plain_groups(whole)) {
      const auto least = std::ranges::max_element(each.divisors) - each.divisors.begin();
      expected.emplace_back(key / 2, key % 2 == 1, each.values.size(), each.sum(), each.values.front(),
                            each.values.back(), each.values.begin()[least]);
      numbered.begin()[key] = {key, each.greatest_divisor(), each.values.back()};
    }
    on_each_spread(whole, [&](const sample& mine) {
      CHECK(groups_of(mine) == expected);
      CHECK(numbered_groups_of(mine, static_cast<int>(numbered.size()), 16) == numbered);
    });
  }
}

TEST_CASE("a fault on one rank is raised on all, which can then go on") {
  for (int rank = 0; rank < size_of(); ++rank) {
    const sample mine = with_divisor(rank, 0);
    CHECK_BLAMED(totals_of(mine), rank, "division by zero");
    CHECK_BLAMED(groups_of(mine), rank, "division by zero");
    CHECK_BLAMED(has_quotient(mine, 99), rank, "division by zero");
    CHECK_BLAMED(numbered_groups_of({{rank_in() == rank ? 4 : 0}, {1}, {1}}, 4, 16), rank, "key 4 is out of bounds");
    CHECK_BLAMED(numbered_groups_of(mine, rank_in() == rank ? -1 : 1, 16), rank, "negative");
    CHECK_BLAMED(totals_on(mine, rank_in() == rank ? "abacus" : "cpu"), rank, "abacus");
    CHECK_BLAMED(totals_on({{0}, {1}, std::vector<double>(rank_in() == rank ? 2 : 1)}, "cpu"), rank, "equal lengths");
    CHECK(std::get<1>(totals_of(with_divisor(rank, 2))) == 100 * size_of() - 50);
  }
}

TEST_CASE("a rank after the one that decides a search cannot fault") {
  const sample bad_first = with_divisor(0, 0, 4), bad_last = with_divisor(last_rank(), 0, 4);
  CHECK_BLAMED(has_quotient(bad_first, 25), 0, "division by zero");
  CHECK_BLAMED(first_quotient(bad_first), 0, "division by zero");
  CHECK_BLAMED(last_quotient(bad_last), last_rank(), "division by zero");
  if (size_of() == 1) return;
  CHECK(has_quotient(bad_last, 25));
  CHECK(first_quotient(bad_last) == 25);
  CHECK(last_quotient(bad_first) == 25);
}

TEST_CASE("a fault in merging the ranks' states is raised on all") {
  if (size_of() == 1) return;
  const sample mine = with_divisor(0, 5, 5);
  CHECK_BLAMED(greatest_divisor(mine, 0, 8), 0, "the operation of a reduce");
  for (int key = 0; key < 4; ++key)  // so that several ranks are the one to merge
    CHECK_REFUSED(numbered_groups_of({{key}, {5}, {1}}, 4, 8), "on rank ", "the operation of a reduce");
}

TEST_CASE("ranks that run different queries are told so") {
  if (size_of() == 1) return;
  const sample mine = with_divisor(0, 1);
  const std::function<void()> queries[] = {
      [&] { totals_of(mine); },
      [&] { greatest_divisor(mine, 0, 16); },
      [&] { greatest_divisor(mine, 1, 16); },
      [&] { greatest_divisor(mine, 0, 15); },
      [&] { picks_of(mine); },
      [&] { has_quotient(mine, 100); },
      [&] { first_quotient(mine); },
      [&] { last_quotient(mine); },
      [&] { exact_sum_of(mine); },
      [&] { groups_of(mine); },
      [&] { numbered_groups_of(mine, 1, 16); },
      [&] { numbered_groups_of(mine, 2, 16); },
      [&] { numbered_groups_of(mine, 2, 15); },
  };
  for (const auto& usual : queries)
    for (const auto& odd : queries)
      if (&usual != &odd) CHECK_BLAMED((rank_in() == 1 ? odd : usual)(), 1, "not running the same query");
}

TEST_CASE("whichever allocation fails on one rank, all the ranks fail" * cpu_only()) {
  const sample mine = share_of(random_rows(60, 9), size_of());
  const std::function<void()> queries[] = {[&] { totals_of(mine); }, [&] { picks_of(mine); },
                                           [&] { last_quotient(mine); }, [&] { exact_sum_of(mine); },
                                           [&] { groups_of(mine); }};
  for (const auto& query : queries) {
    query();
    for (const bool stays_out : {false, true}) {
      std::size_t allowed = 0;
      for (int blamed = 0; blamed != -1; ++allowed) {
        try {
          const scarce_memory limit(rank_in() == last_rank() ? allowed : 1'000'000, stays_out);
          query();
          blamed = -1;
        } catch (const weft::mpi::error& failure) {
          CHECK((blamed = failure.rank()) == last_rank());
          CHECK(says(failure.what(), "memory"));
        }
        CHECK(is_same_on_all(blamed == -1 ? 0 : 1));
      }
      CHECK(allowed > 1);
    }
  }
}
