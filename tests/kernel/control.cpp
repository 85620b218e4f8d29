// Variables, branches and loops. Each kernel is followed by what it means in plain C++.
#include <climits>

#include "../support/kernels.hpp"

using namespace tests;

namespace {
/// Runs a kernel that makes a row of each input, and compares each row with what `plain` makes of that input.
void check_rows(const weft::any_kernel<in<int>, out<int, 2>>& launched, ints (*plain)(int)) {
  const ints inputs = random_ints(203, -20, 60, 1);
  const std::size_t columns = plain(0).size();
  on_each_schedule([&] {
    ints found(inputs.size() * columns, -1);
    launched(grid(inputs.size()), inputs, matrix(found, inputs.size(), columns));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      INFO("input ", inputs[i]);
      const ints row = row_of(found, i, columns), wanted = plain(inputs[i]);
      for (std::size_t k = 0; k < columns; ++k)
        if (row[k] != wanted[k]) FAIL("column ", k, " is ", row[k], ", not ", wanted[k]);
    }
    CHECK(found.front() == plain(inputs.front()).front());
  });
}

// These take either a variable or an int.
constexpr auto doubled(auto own) {
  own *= 2;
  return own;
}
constexpr void churn(auto&& next, const auto& x) {
  next() += x, next() -= 3, next() *= x, next() /= 3, next() %= 1000;
  next() <<= 3, next() |= 5, next() ^= x, next() &= 0xfff, next() >>= 1;
  ++next(), next()++, --next(), next()--, next()++;
}

constexpr auto variables = kernel<"variables">([](thread t, in<int> inputs, out<int, 2> found) {
  const auto i = t.global_id.x;
  const auto x = inputs[i];
  auto a = t.var(x);
  const auto before = a + 1;
  auto copy = a;
  a = 100;
  copy += 7;
  const auto twice = doubled(a);

  auto churned = t.var(500);
  churn([&]() -> auto& { return churned; }, x);
  auto narrow = t.var<std::int8_t>(x);
  narrow *= 9;
  auto whole = t.var(0);
  whole = x * -0.75f;
  auto flag = t.var(false);
  flag = x & 6;
  store_row(found, i, before, copy, a, twice, churned, narrow, whole, flag, 500);

  const auto old = found(i, 8);
  churn([&] { return found(i, 8); }, x);
  found(i, 9) = old;
  found(i, 10) += [&] { return found(i, 10) = 10, x; }();  // the right side comes first
});

ints plain_variables(int x) {
  int churned = 500;
  churn([&]() -> int& { return churned; }, x);
  return {x + 1,      x + 7,        100,     200, churned, static_cast<std::int8_t>(x * 9),
          -3 * x / 4, (x & 6) != 0, churned, 500, 10 + x};
}

constexpr auto branches = kernel<"branches">([](thread t, in<int> inputs, out<int, 2> found) {
  const auto i = t.global_id.x;
  const auto x = inputs[i];
  auto a = t.var(1), b = t.var(x), c = t.var(0);
  const auto is_odd = (x & 1) == 1;
  t.if_(is_odd, [&] { a += 10; }).else_([&] { a += 20; });
  t.if_(is_odd, [&] { a *= 3; }).else_([&] { a *= 5; });
  t.if_(b > 10, [&] {
     b = 0;  // the else_ is still not taken
     t.if_(x % 3, [&] { c = 1; }).else_([&] { found(i, 3) = x; });
   }).else_([&] { t.if_(x < 0, [&] { c = 2; }).else_([&] { c = 3; }); });
  t.if_(inputs.size() > 1, [&] { c += 100; }).else_([&] { c += 200; });
  t.if_(false, [&] { c = 0; });
  store_row(found, i, a, b, c);
  t.if_(x > 40, [&] { t.if_(is_odd, [&] { t.return_(); }); });
  found(i, 4) = 1;
  t.return_();
  found(i, 4) = 2;
});

ints plain_branches(int x) {
  const bool is_odd = (x & 1) == 1;
  return {is_odd ? 33 : 105, x > 10 ? 0 : x,
          100 + (x > 10  ? x % 3 != 0
                 : x < 0 ? 2
                         : 3),
          x > 10 && x % 3 == 0 ? x : -1, x > 40 && is_odd ? -1 : 1};
}

constexpr auto collatz_steps(thread t, auto start) {
  auto n = t.var(start), steps = t.var(0);
  t.while_([&] { return n > 1; }, [&] { n = if_else(n % 2 == 0, n / 2, 3 * n + 1), ++steps; });
  return steps;
}

constexpr auto loops = kernel<"loops">([](thread t, in<int> inputs, out<int, 2> found) {
  const auto i = t.global_id.x;
  const auto x = inputs[i];
  auto limit = t.var(x), rounds = t.var(0), sum = t.var(0), n = t.var(0), odd = t.var(0), same = t.var(0);
  t.for_(-3, limit, [&](auto) { --limit, ++rounds; });
  t.for_(x / 2, x, [&](auto j) {
    t.if_(j % 4 == 1, [&] { t.continue_(); });
    auto inner = t.var(j);
    t.for_(0, 5, [&](auto k) {
      t.if_(k > j % 7, [&] { t.break_(); });
      inner += k;
    });
    t.if_(sum > 300, [&] { t.break_(); }).else_([&] { sum += inner; });
  });
  t.while_([] { return true; },
           [&] {
             ++n;
             t.if_(n > x, [&] { t.break_(); });
             t.if_(n % 2 == 0, [&] { t.continue_(); });
             odd += n;
           });
  t.for_(0, inputs.size(), [&](auto k) {  // all threads take the same turns
    t.if_(k == 2, [&] { t.continue_(); });
    t.if_(k == 5, [&] { t.break_(); });
    same += k;
  });
  store_row(found, i, collatz_steps(t, x), rounds, sum, n, odd, same);
  t.for_(0, 50, [&](auto k) {
    found(i, 6) = k;
    t.if_(k == x, [&] { t.return_(); });
  });
  found(i, 7) = 1;
});

ints plain_loops(int x) {
  int steps = 0, sum = 0, odd = 0;
  for (int n = x; n > 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
  for (int j = x / 2; j < x && sum <= 300; ++j) {
    if (j % 4 == 1) continue;
    sum += j;
    for (int k = 0; k < 5 && k <= j % 7; ++k) sum += k;
  }
  for (int n = 1; n <= x; n += 2) odd += n;
  const bool returns = x >= 0 && x < 50;
  return {steps, std::max(x + 3, 0), sum, std::max(x + 1, 1), odd, 0 + 1 + 3 + 4, returns ? x : 49, returns ? -1 : 1};
}

constexpr auto own_arrays = kernel<"own_arrays">([](thread t, in<int> inputs, out<int, 2> found) {
  const auto i = t.global_id.x;
  const auto x = inputs[i];
  auto counts = t.array<std::uint8_t, 5>();
  auto powers = t.array<double, 3>();
  auto fresh = t.var(0);
  powers[0] = 1;
  t.for_(0, x, [&](auto k) {
    counts[k * x % 5] += 30;
    auto anew = t.array<bool, 2>();
    fresh += anew[k & 1] + 1;
    anew[0] = anew[1] == false, anew[1] = true;
  });
  for (int k = 1; k < 3; ++k) powers[k] = powers[k - 1] * x;
  store_row(found, i, counts[0], counts[4], counts[(x + 20) % 5], powers[x & 1], powers[2], fresh, counts.size());
});

ints plain_own_arrays(int x) {
  std::uint8_t counts[5] = {};
  for (int k = 0; k < x; ++k) counts[k * x % 5] += 30;
  return {counts[0], counts[4], counts[(x + 20) % 5], (x & 1) != 0 ? x : 1, x * x, std::max(x, 0), 5};
}

/// Gives how often the loop ran, and its last counter.
constexpr void count(thread t, const auto& found, int column, const auto&... range) {
  auto rounds = t.var<std::int64_t>(0), last = t.var<std::int64_t>(0);
  t.for_(range..., [&](auto k) { ++rounds, last = k; });
  found(t.global_id.x, column) = rounds, found(t.global_id.x, column + 1) = last;
}

constexpr auto steps = kernel<"steps">([](thread t, in<int, 2> ranges, out<std::int64_t, 2> found) {
  const auto first = ranges(t.global_id.x, 0), limit = ranges(t.global_id.x, 1), step = ranges(t.global_id.x, 2);
  count(t, found, 0, first, limit, step);
  count(t, found, 2, weft::cast<std::int64_t>(first) << 32, weft::cast<std::int64_t>(limit) << 32,
        weft::cast<std::int64_t>(step) << 32);
  count(t, found, 4, INT_MAX - (first & 7), INT_MAX);
  count(t, found, 6, weft::cast<unsigned>(first & 15), -1, -2);
  count(t, found, 8, weft::cast<unsigned>(first & 15), (limit & 15) - 8);
});

std::vector<std::int64_t> plain_steps(int first, int limit, int step) {
  std::vector<std::int64_t> row;
  const auto run = [&](std::int64_t from, std::int64_t to, std::int64_t by, int shift = 0) {
    std::int64_t rounds = 0, last = 0;
    for (std::int64_t k = from; by > 0 ? k < to : k > to; k += by) ++rounds, last = k << shift;
    row.insert(row.end(), {rounds, last});
  };
  run(first, limit, step);
  run(first, limit, step, 32);
  run(INT_MAX - (first & 7), INT_MAX, 1);
  run(first & 15, -1, -2);
  run(first & 15, (limit & 15) - 8, 1);
  return row;
}
}  // namespace

TEST_CASE("a name holds a value, and a copy of a variable is another") { check_rows(variables, plain_variables); }
TEST_CASE("each thread takes its own branches") { check_rows(branches, plain_branches); }
TEST_CASE("each thread goes round, and leaves, its own loops") { check_rows(loops, plain_loops); }
TEST_CASE("each thread has its own arrays, of zeros at first") { check_rows(own_arrays, plain_own_arrays); }

TEST_CASE("a for_ counts either way, and never overflows") {
  ints ranges;
  for (const int first : {INT_MIN, INT_MIN + 5, -7, 0, 1, 10, INT_MAX - 5, INT_MAX})
    for (const int limit : {INT_MIN, -8, 0, 10, 11, INT_MAX})
      for (const int step : {INT_MIN, -1'000'000'000, -3, -1, 1, 2, 5, 1 << 30, INT_MAX})
        if ((std::int64_t{limit} - first) / step < 100) ranges.insert(ranges.end(), {first, limit, step});
  const std::size_t rows = ranges.size() / 3, columns = 10;
  std::vector<std::int64_t> found(rows * columns);
  on_each_level([&] {
    steps(grid(rows), matrix(ranges, rows, 3), matrix(found, rows, columns));
    for (std::size_t i = 0; i < rows; ++i) {
      const ints range = row_of(ranges, i, 3);
      INFO("from ", range[0], " to ", range[1], " by ", range[2]);
      REQUIRE(row_of(found, i, columns) == plain_steps(range[0], range[1], range[2]));
    }
    const ints stuck{0, 3, 1, 0, 3, 0};
    CHECK_REFUSED(steps(grid(2), matrix(stuck, 2, 3), matrix(found, rows, columns)), "the step of a for_ is zero",
                  "thread (1, 0, 0)", "steps");
  });
}
