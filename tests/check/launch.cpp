// Other tests take the word of the kernels' interpreter, so it is checked against answers that are written out.
#include <array>
#include <numeric>

#include "../support/table_kernel.hpp"

using namespace tests;
using weft::arg, weft::grid, weft::in, weft::inout, weft::out;

namespace {
struct sample {
  std::int16_t tag;
  double weight;
  int unlisted;
  int counts[2];
};
WEFT_RECORD(sample, tag, weight, counts);

constexpr std::array primes{2, 3, 5, 7};

int digits_of(int hundreds, int tens, int ones) { return 100 * hundreds + 10 * tens + ones; }
constexpr weft::external<int(int, int, int)> join_digits({.name = "join_digits", .cpu = digits_of, .pure = true});
}  // namespace

TEST_CASE("the interpreter follows branches and loops" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, out<int> totals) {
    auto i = t.global_id.x;
    auto total = t.var(0);
    t.if_(i == 4, [&] { t.return_(); });
    t.for_(0, 10, [&](auto k) {
      t.if_(k == i, [&] { t.continue_(); });
      t.if_(k > i + 1, [&] { t.break_(); }).else_([&] { total += k; });
    });
    t.while_([&] { return total < 20; }, [&] { total = total * 2 + 1; });
    totals[i] = total;
  }));
  std::vector<int> totals(6, -1);
  CHECK(kernel.interpret(grid(6), totals).faults.empty());
  CHECK(totals == std::vector{31, 23, 39, 31, -1, 33});
}

TEST_CASE("the interpreter reaches records, tables, own arrays and functions" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, inout<sample, 2> all, weft::shared<sample> tile) {
    auto x = t.global_id.x, y = t.global_id.y;
    auto own = t.array<int, 4>();
    own[x] = t.table<primes>()[x + 2 * y];
    tile[x] = all(y, x);
    t.barrier();
    all(y, x).weight = tile[1 - x].weight + weft::sqrt(16.0);
    all(y, x).counts[x] = t.call(join_digits, own[0], own[1], tile[x].tag);
  }));
  std::vector<sample> all{{1, 10, 9, {}}, {2, 20, 9, {}}, {}, {3, 30, 9, {}}, {4, 40, 9, {}}};
  CHECK(kernel.interpret(grid(2, 2).group(2, 1), weft::matrix(all, 2, 2, 3), 2).races.empty());
  CHECK(std::array{all[0].weight, all[1].weight, all[3].weight, all[4].weight} == std::array{24.0, 14.0, 44.0, 34.0});
  CHECK(std::array{all[0].counts[0], all[1].counts[1], all[3].counts[0], all[4].counts[1]} ==
        std::array{201, 32, 503, 74});
  CHECK(std::array{all[4].unlisted, all[4].counts[0]} == std::array{9, 0});
}

TEST_CASE("the interpreter's sub-groups exchange values" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, out<int> next, out<unsigned> thirds, out<int> totals) {
    auto i = t.global_id.x;
    next[i] = t.sub_group.shuffle_down(i, 1);
    thirds[i] = t.sub_group.ballot(i % 3 == 0);
    totals[i] = t.group.inclusive_scan(i);
  }));
  std::vector<int> next(40), totals(40);
  std::vector<unsigned> thirds(40);
  const auto found = kernel.interpret(grid(40).group(40), next, thirds, totals);
  CHECK(found.races.size() + found.unset_reads.size() == 0);
  CHECK(std::array{next[0], next[31], next[32], next[39]} == std::array{1, 31, 33, 39});
  CHECK(std::array{thirds[0], thirds[39]} == std::array{0x4924'9249U, 0x92U});
  CHECK(std::array{totals[3], totals[39]} == std::array{6, 780});
}

TEST_CASE("the interpreter's atomics update and give the old value" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, inout<int> a, inout<float> b, out<int> old) {
    auto i = t.global_id.x;
    old[i] = weft::atomic_add(a[0], i);
    weft::atomic_min(a[1], -i);
    weft::atomic_max(a[2], i);
    weft::atomic_and(a[3], ~i);
    weft::atomic_or(a[4], i);
    weft::atomic_xor(a[5], i);
    weft::atomic_exchange(a[6], i);
    weft::atomic_compare_exchange(a[7], 10, i + 20);
    weft::atomic_add(b[0], 0.5F);
    weft::atomic_min(b[1], -0.0F);
    weft::atomic_max(b[2], 0.0F);
  }));
  std::vector<int> a(8, 10), old(5);
  std::vector<float> b{1, 0.0F, -0.0F};
  CHECK(kernel.interpret(grid(5), a, b, old).races.empty());
  CHECK(old == std::vector{10, 10, 11, 13, 16});
  CHECK(a == std::vector{20, -4, 10, 8, 15, 14, 4, 20});
  CHECK(b[0] == 3.5F);
  CHECK((std::signbit(b[1]) && !std::signbit(b[2])));
}
