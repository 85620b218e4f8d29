#include <algorithm>
#include <numeric>

#include "../support/kernels.hpp"

using namespace tests;
using enum weft::memory_order;
using weft::memory_scope;

namespace {
enum cell : int { sum, least, most, last, counter, stored, all_bits, any_bits, odd_bits, cells };

/// Every thread applies each atomic to a cell of its own kind, and keeps three of the old values.
template <class T>
constexpr void apply_all(thread t, const auto& at, const auto& x, const auto& olds, int column) {
  const auto i = t.global_id.x;
  weft::atomic_add(at(sum), x);
  weft::atomic_min(at(least), x, acquire, memory_scope::system);
  weft::atomic_max(at(most), x, release);
  olds(column, i) = weft::atomic_exchange(at(last), x, acq_rel);
  auto seen = t.var(weft::atomic_load(at(counter), seq_cst));
  t.while_([] { return true; },
           [&] {
             const auto old = weft::atomic_compare_exchange(at(counter), seen, seen + 1);
             t.if_(old == seen, [&] { t.break_(); });
             seen = old;
           });
  olds(column + 1, i) = seen;
  t.if_(t.local_id.x == 3, [&] { weft::atomic_store(at(stored), 42, seq_cst); });
  if constexpr (std::integral<T>) {
    weft::atomic_and(at(all_bits), x | x << 1 | x << 2 | x << 3 | x << 4);
    weft::atomic_or(at(any_bits), x & x << 1 & x << 2 & x << 3 & x << 4);
    weft::atomic_xor(at(odd_bits), x);
  }
}

/// Row 0 of `results` is for the whole grid. Each group starts its shared cells from its own row, and leaves them
/// there.
template <class T>
constexpr auto contend = kernel<"contend">([](thread t, in<T> values, inout<T, 2> results, out<T, 2> olds) {
  auto own = t.shared<T, cells>();
  const auto lane = t.local_id.x;
  const auto x = values[t.global_id.x];
  t.if_(lane < cells, [&] { own[lane] = results(t.group_id.x + 1, lane); });
  t.barrier();
  apply_all<T>(t, [&](int k) { return results(0, k); }, x, olds, 0);
  apply_all<T>(t, [&](int k) { return own[k]; }, x, olds, 2);
  t.barrier();
  t.if_(lane < cells, [&] { results(t.group_id.x + 1, lane) = own[lane]; });
});

template <class T>
std::vector<T> sorted(std::span<const T> values, std::initializer_list<T> more = {}) {
  std::vector<T> all(values.begin(), values.end());
  all.insert(all.end(), more);
  std::ranges::sort(all);
  return all;
}

template <class T>
constexpr std::array<T, cells> initial{1, 2, 3, 4, 0, 6, T(-1), 0, 9};

template <class T>
void check_cells(std::span<const T> values, const std::vector<T>& found, std::span<const T> exchanged,
                 std::span<const T> counted) {
  std::vector<T> wanted(initial<T>.begin(), initial<T>.end()), tickets;
  for (const T x : values) {
    wanted[least] = std::min(wanted[least], x);
    wanted[most] = std::max(wanted[most], x);
    tickets.push_back(wanted[counter]++);
    if constexpr (std::integral<T>) {
      wanted[sum] = from_bits<T>(to_bits(wanted[sum]) + to_bits(x));
      wanted[all_bits] &= x | x << 1 | x << 2 | x << 3 | x << 4;
      wanted[any_bits] |= x & x << 1 & x << 2 & x << 3 & x << 4;
      wanted[odd_bits] ^= x;
    } else {
      wanted[sum] += x;
    }
  }
  wanted[last] = found[last], wanted[stored] = 42;
  CHECK(found == wanted);
  CHECK(sorted(exchanged, {found[last]}) == sorted(values, {initial<T>[last]}));
  CHECK(sorted(counted) == tickets);
}

/// Each element meets one operand, so that the old and the new value are both known.
constexpr auto extremes = kernel<"extremes">([](thread t, in<float> operands, inout<float, 2> targets) {
  const auto i = t.global_id.x;
  targets(3, i) = weft::atomic_add(targets(0, i), operands[i]);
  weft::atomic_min(targets(1, i), operands[i]);
  weft::atomic_max(targets(2, i), operands[i]);
  targets(4, i) = operands[i];
  weft::atomic_compare_exchange(targets(4, i), 0.0f, 1.0f, relaxed, memory_scope::group);
  targets(5, i) = weft::atomic_load(targets(4, i));
});

/// The group that finishes last adds up what the others have published.
constexpr auto publish = kernel<"publish">([](thread t, inout<int> parts, inout<unsigned> finished, out<int> total) {
  t.if_(t.local_id.x != 0, [&] { t.return_(); });
  weft::atomic_store(parts[t.group_id.x], t.group_id.x + 1);
  t.sleep(t.group_id.x % 3 * 100);
  t.fence(release);
  const auto before = weft::atomic_add(finished[0], 1);
  t.if_(before + 1 == parts.size(), [&] {
    t.fence(acquire, memory_scope::system);
    auto all = t.var(0);
    t.for_(0, parts.size(), [&](auto k) {
      const auto part = weft::atomic_load(parts[k]);
      all += part;
    });
    t.fence(seq_cst, memory_scope::group);
    total[0] = all;
  });
});

constexpr auto timed = kernel<"timed">([](thread t, out<std::uint64_t, 2> times) {
  times(t.global_id.x, 0) = t.clock();
  t.sleep(20'000);
  times(t.global_id.x, 1) = t.clock();
  t.sleep(UINT32_MAX);
});
}  // namespace

TEST_CASE_TEMPLATE("no atomic is lost, in an argument or in shared memory", T, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, float, double) {
  constexpr std::size_t size = 21, groups = 6, n = size * groups;
  std::vector<T> values = random_values<T>(n, 1);
  if constexpr (std::floating_point<T>)
    for (T& each : values) each = std::round(each * 4000) / 4;  // so that every order gives one sum
  on_each_schedule([&] {
    std::vector<T> results, olds(4 * n);
    for (std::size_t k = 0; k <= groups; ++k) results.insert(results.end(), initial<T>.begin(), initial<T>.end());
    contend<T>(grid(n).group(size), values, matrix(results, groups + 1, +cells), matrix(olds, 4, n));
    const std::span<const T> all(values), old(olds);
    check_cells(all, row_of(results, 0, cells), old.first(n), old.subspan(n, n));
    for (std::size_t k = 0; k < groups; ++k)
      check_cells(all.subspan(k * size, size), row_of(results, k + 1, cells), old.subspan(2 * n + k * size, size),
                  old.subspan(3 * n + k * size, size));
  });
}

TEST_CASE("atomics on floats keep subnormals, NaNs and the signs of zeros") {
  const auto [before, operands] = crossed(edges<float>(), edges<float>());
  const std::size_t n = before.size();
  const auto lesser = [](float a, float b) { return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b; };
  std::vector<float> wanted(6 * n);
  for (std::size_t i = 0; i < n; ++i) {
    const float a = before[i], b = operands[i], swapped = to_bits(b) == 0 ? 1 : b;
    const float column[] = {a + b, lesser(a, b), -lesser(-a, -b), a, swapped, swapped};
    for (std::size_t row = 0; row < 6; ++row) wanted[row * n + i] = column[row];
  }
  on_each_level([&, &before = before, &operands = operands] {
    std::vector<float> targets;
    for (int row = 0; row < 6; ++row) targets.insert(targets.end(), before.begin(), before.end());
    extremes(grid(n), operands, matrix(targets, 6, n));
    for (std::size_t row = 0; row < 6; ++row)
      CHECK_MESSAGE(same_rows(row_of(targets, row, n), row_of(wanted, row, n)), "row ", row);
  });
}

TEST_CASE("fences pass results from group to group") {
  on_each_schedule([] {
    ints parts(50), total(1);
    std::vector<unsigned> finished(1);
    publish(grid(50 * 4).group(4), parts, finished, total);
    CHECK(total[0] == 50 * 51 / 2);
  });
}

TEST_CASE("a clock rises over a sleep, or the device says that it has none") {
  std::vector<std::uint64_t> times(2 * 5);
  const weft::device device = weft::default_device();
  if (!device.capabilities().clock) {
    CHECK_REFUSED(timed(grid(5), matrix(times, 5, 2)), device.name() + " has no clock", "timed");
    return;
  }
  timed(grid(5), matrix(times, 5, 2));
  for (std::size_t i = 0; i < 5; ++i) CHECK(times[2 * i] < times[2 * i + 1]);
}
