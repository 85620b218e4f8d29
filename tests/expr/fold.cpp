#include <weft/weft.hpp>

#include <cstdint>
#include <limits>
#include <tuple>

#include "../support/harness.hpp"
#include "../support/lowered.hpp"

using namespace tests;
using ints = std::vector<int>;
using longs = std::vector<std::int64_t>;

namespace {
/// More trips than a test could live to see.
constexpr std::int64_t endless = std::int64_t{1} << 62;

/// `n` steps of a generator, which no compiler can skip.
constexpr auto scramble(auto n) {
  return weft::fold(0, n, 1U, [](auto x, auto) { return x * 1664525U + 1013904223U; });
}

unsigned plain_scramble(std::int64_t n) {
  unsigned x = 1;
  for (std::int64_t k = 0; k < n; ++k) x = x * 1664525U + 1013904223U;
  return x;
}

constexpr auto count(auto first, auto limit) {
  return weft::fold(first, limit, 0, [](auto trips, auto) { return trips + 1; });
}

constexpr auto fibonacci(auto n, auto second) {
  return weft::fold(0, n, std::tuple{0, second}, [](auto state, auto) {
    const auto [a, b] = state;
    return std::tuple{b, a + b};
  });
}

/// The first column that a selector gives for one column, with no CPU loop compiled.
template <class T, class Result = T>
std::vector<Result> lowered(const std::vector<T>& input, auto selector) {
  std::vector<Result> output;
  const std::vector<column> stored = stored_by(table_of<T>(selector), {column_of(input)});
  for (const bits each : stored[0].values) output.push_back(weft::detail::from_bits<Result>(each));
  return output;
}

std::size_t loops_in(auto selector) { return ir::count_of(table_of<int>(selector), opcode::iterate); }
}  // namespace

TEST_CASE("each row of a fold makes its own trips, at every length") {
  const auto mixed = [](auto n) {
    return weft::fold(n % 3 - 1, n % 11, std::tuple{0.5F, std::int64_t{1}, false}, [n](auto state, auto k) {
      const auto [real, product, odd] = state;
      return std::tuple{weft::sqrt(real + weft::cast<float>(k + n + 1)), product * (k + 2), !odd};
    });
  };
  std::vector<std::tuple<float, std::int64_t, bool>> wanted;
  for (int n = 0; n < 300; ++n) {
    auto& [real, product, odd] = wanted.emplace_back(0.5F, 1, false);
    for (int k = n % 3 - 1; k < n % 11; ++k) real = std::sqrt(real + float(k + n + 1)), product *= k + 2, odd = !odd;
  }
  on_each_level([&] {
    for (const std::size_t length : short_lengths())
      CHECK(std::ranges::equal(weft::iota(int(length)).select(mixed).to_vector(), std::span(wanted).first(length)));
  });
}

TEST_CASE("a fold's range is half open, compared by value, and may span its type") {
  constexpr int most = std::numeric_limits<int>::max();
  CHECK(lowered(ints{-5, 2, 3, 7, -most - 1}, [](auto n) { return count(2, n); }) == ints{0, 0, 1, 5, 0});
  CHECK(lowered(ints{most, most - 3}, [](auto n) { return count(n, std::numeric_limits<int>::max()); }) == ints{0, 3});
  CHECK(lowered(ints{-1, 3}, [](auto n) { return count(0U, n); }) == ints{0, 3});
  CHECK(lowered(ints{-2, 9}, [](auto n) { return count(n, std::size_t{4}); }) == ints{6, 0});
}

TEST_CASE("folds nest, and see the names around them") {
  const auto nested = [](auto n) {
    return weft::let(n * 2, [n](auto twice) {
      return weft::fold(0, n, 0, [twice](auto total, auto i) {
        const auto inner = weft::fold(0, i, total, [=](auto sum, auto j) { return sum + i * j + twice; });
        return weft::if_else(i % 2 == 0, inner, weft::let(total + 1, [](auto more) { return more * more % 97; }));
      });
    });
  };
  ints wanted(40);
  for (int n = 0; int& total : wanted) {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; i % 2 == 0 && j < i; ++j) total += i * j + 2 * n;
      if (i % 2 != 0) total = (total + 1) * (total + 1) % 97;
    }
    ++n;
  }
  ints counts(wanted.size());
  std::iota(counts.begin(), counts.end(), 0);
  CHECK(lowered(counts, nested) == wanted);
  on_each_level([&] { CHECK(weft::from(counts).select(nested).to_vector() == wanted); });
}

TEST_CASE("a fold's loop runs once however often its parts are used") {
  CHECK(loops_in([](auto n) {
          const auto [a, b] = fibonacci(n, 1);
          return std::tuple{a * a + b, weft::let(n + 1, [by = b](auto m) { return m * by; })};
        }) == 1);

  // Where captures hide that its parts are of one fold, a state that is passed on whole is still recorded once.
  [[maybe_unused]] const auto nested = [second = 1](auto n) {
    return weft::fold(0, n, fibonacci(n, second), [](auto state, auto k) {
      return weft::fold(0, k, state, [](auto inner, auto) { return inner; });
    });
  };
  namespace expr = weft::detail::expr;
  expr::lowering state;
  const ir::value row = state.into.leaf(opcode::row, scalar::i32);
  expr::trace<decltype(nested), expr::type_list<int>>::lower(state, &row);
  CHECK(ir::count_of(state.into.code(), opcode::iterate) == 3);

  // Inside the second fold, the first does not change, and so is not repeated.
  const ir::table code = table_of<int>([](auto n) {
    const auto first = std::get<0>(fibonacci(n, 1));
    return first + weft::fold(0, n, 0, [=](auto total, auto k) { return total + first * k; });
  });
  CHECK(ir::count_of(code, opcode::iterate) == 2);
  for (std::size_t i = 0; i < code.size(); ++i) CHECK((code[i].op != opcode::iterate || ir::open_levels(code)[i] == 0));
}

TEST_CASE("with captures, a copy of a fold makes no trips, and another fold of its type makes its own") {
  const auto selector = [](bool same) {
    return [same](auto n) {
      const auto one = fibonacci(n, 1);
      return std::tuple{std::get<0>(one), std::get<1>(same ? one : fibonacci(n, 10))};
    };
  };
  using rows = std::vector<std::tuple<int, int>>;
  on_each_level([&] {
    CHECK(weft::from(ints{0, 6}).select(selector(true)).to_vector() == rows{{0, 1}, {8, 13}});
    CHECK(weft::from(ints{0, 6}).select(selector(false)).to_vector() == rows{{0, 10}, {8, 130}});
  });

  // Here the second copy's bound is endless, though it claims to be the first's.
  namespace expr = weft::detail::expr;
  using name = weft::expression<expr::literal<std::int64_t>>;
  const auto first = scramble(name{{3}});
  auto second = first;
  second.node.whole.limit.value = endless;
  CHECK(weft::iota(1).select([=](auto) { return first + second; }).sum() == 2 * plain_scramble(3));
}

TEST_CASE("a row that does not use a fold does not run it") {
  const auto chosen = [](auto n) { return weft::if_else(n < 100, scramble(n), 0U); };
  const auto chosen_later = [](auto n) {
    return weft::let(scramble(n), [n](auto x) { return weft::if_else(n > 99 || x == 0, 0U, x); });
  };
  const auto chosen_by_a_later_fold = [](auto n) {
    return weft::let(scramble(n), [n](auto x) {
      return weft::if_else(weft::fold(0, 2, n, [](auto rest, auto) { return rest >> 4; }) == 0, x, 0U);
    });
  };
  const auto in_a_trip_not_made = [](auto n) {
    return weft::fold(n, 4, 0U, [n](auto, auto k) { return scramble(weft::max(n, k)); });
  };
  const auto before_trips_not_made = [](auto n) {
    return weft::fold(n, 4, 0U, [n](auto, auto) { return scramble(n); });
  };
  const auto not_chosen_in_a_trip = [](auto n) {
    return weft::fold(0, 1, 0U, [n](auto x, auto k) { return weft::if_else(n + k < 100, scramble(n + k), x); });
  };
  const std::vector<unsigned> wanted{plain_scramble(3), 0};
  const auto check = [&](auto... selectors) {
    for (const auto& got : {lowered<std::int64_t, unsigned>({3, endless}, selectors)...}) CHECK(got == wanted);
  };
  check(chosen, chosen_later, chosen_by_a_later_fold, in_a_trip_not_made, before_trips_not_made, not_chosen_in_a_trip);

  // On the CPU, the lanes past the end hold zeros, and so have endless bounds too.
  const auto rows =
      weft::from(longs{endless - 3, 1, endless - 5, 2, endless})
          .select([](auto n) {
            return std::tuple{
                n, weft::fold(n, endless, 0U, [n](auto, auto k) { return scramble(endless - weft::min(n, k)); })};
          })
          .where([](auto n, auto) { return n > 2; })
          .where([](auto, auto x) { return x != 0; })
          .select([](auto, auto x) { return x; });
  on_each_level([&] { CHECK(rows.to_vector() == std::vector{plain_scramble(3), plain_scramble(5)}); });
}

TEST_CASE("a fold faults only in a trip that a row makes, and that matters to it") {
  const ints table{5, 7, 0, 9};
  const auto rows = [&](const ints& limits) {
    return weft::from(limits).where([](auto n) { return n != 99; }).select([at = weft::view(table)](auto n) {
      // A share that is spoiled at k = 2 is dropped at k = 3.
      const auto [total, share, unused] = weft::fold(0, 12 / n, std::tuple{0, 0, 0}, [at](auto state, auto k) {
        return std::tuple{std::get<0>(state) + at[k], 63 / at[k], k / (k - k)};
      });
      return weft::if_else(n == 1, -1, total * 100 + share);
    });
  };
  on_each_level([&] {
    CHECK(rows({12, 6, 3, 99, 1, -1}).sum() == 512 + 1209 + 2107 - 1);
    CHECK_REFUSED(rows({12, 6, 4, 2}).sum(), "division by zero", "at row 2 ");
    CHECK_REFUSED(rows({12, 2, 4}).sum(), "index 4 is out of bounds", "size 4", "at row 1 ");
    CHECK_REFUSED(rows({0}).sum(), "division by zero", "at row 0 ");
  });
}

TEST_CASE("if_else chooses between tuples part by part, and the other tuple cannot fault") {
  const auto least_remainder = [](auto n) {
    const auto [at, least] = weft::fold(0, 6, std::tuple{-1, 99.0F}, [n](auto state, auto k) {
      const auto rest = weft::cast<std::int16_t>(n % k);
      return weft::if_else(k > 1 && rest < std::get<1>(state), std::tuple{k, rest}, state);
    });
    return at * 10 + weft::cast<int>(least);
  };
  CHECK(lowered(ints{8, 9, 25, 23}, least_remainder) == ints{20, 30, 50, 21});

  const auto whole_fold = [](auto n) { return std::get<1>(weft::if_else(n < 5, fibonacci(n, 1), std::tuple{0, -1})); };
  CHECK(lowered(ints{4, 5}, whole_fold) == ints{5, -1});
}

TEST_CASE("a fold takes whole buffers as its operands") {
  const weft::buffer<int> exponents{0, 1, 5}, bases{7, 8, 2};
  const weft::buffer<int> powers = weft::fold(0, exponents, 1, [&](auto power, auto) { return power * bases; });
  CHECK(std::ranges::equal(powers.read(), ints{1, 8, 32}));
}

namespace {
constexpr auto folding = weft::kernel<"folding">([](weft::thread t, weft::in<int> a, weft::out<int, 2> results) {
  const auto i = t.global_id.x;
  const auto add = [&](auto total, auto k) { return weft::let(k + 1, [&](auto n) { return total + a[k] * n; }); };
  const auto [before, after] = fibonacci(i, 1);
  results(i, 0) = before * 100 + after;
  results(i, 1) = weft::fold(0, i, 0, [&](auto total, auto j) { return weft::fold(0, j + 1, total, add); });
  results(i, 2) = weft::fold(1, 3, i, add);
  results(i, 3) = weft::fold(1, 3, 0, add);
  results(i, 4) = weft::fold(100, 3, 7, add);
  results(i, 5) = std::get<1>(fibonacci(6, 1));
});
}  // namespace

TEST_CASE("a kernel folds over its own values, over constants, or both") {
  const ints a{1, 10, 100};
  on_each_level([&] {
    ints results(5 * 6);
    folding(weft::grid(4), a, weft::matrix(results, 5, 6));
    CHECK(results == ints{1,   0, 320, 320, 7,   13,  101, 1, 321, 320, 7, 13, 102, 22, 322,
                          320, 7, 13,  203, 343, 323, 320, 7, 13,  0,   0, 0,  0,   0,  0});
    CHECK_REFUSED(folding(weft::grid(5), a, weft::matrix(results, 5, 6)), "folding", "index 3");
  });
}
