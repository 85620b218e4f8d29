// What a launch throws, and that the device then goes on working.
#include <climits>
#include <numeric>

#include "../support/kernels.hpp"
#include "../support/spy.hpp"

using namespace tests;

namespace {
struct triple {
  char unlisted;
  int items[3];
};
WEFT_RECORD(triple, items);

constexpr int primes[] = {2, 3, 5, 7, 11};

enum site : int { load, store, atomic, row, column, fixed, sized, own, table, field, stored_field, divisor, sites };

/// Each thread has an index for each kind of array, in the order of `site`.
constexpr auto probe = kernel<"probe">([](thread t, in<int, 2> indices, in<int> from, out<int> to, inout<int> counts,
                                          in<int, 2> plane, weft::shared<int> room, inout<triple> triples) {
  const auto i = t.global_id.x;
  const auto at = [&](site where) { return indices(i, +where); };
  auto tile = t.shared<int, 7>();
  auto mine = t.array<int, 4>();
  t.if_(t.local_id.x == 0, [&] { tile[0] = 0, room[0] = 0; });
  t.barrier();
  auto sum = t.var(from[at(load)]);
  to[i + at(store)] = sum;
  weft::atomic_add(counts[at(atomic)], 1);
  sum += plane(at(row), at(column)) + tile[at(fixed)] + room[at(sized)];
  mine[at(own)] = t.table<primes>()[at(table)];
  const auto whole = triples[i];
  triples[i].items[at(stored_field)] = sum + mine[0] + whole.items[at(field)] % (at(divisor) + 1);
});

struct probing {
  static constexpr std::size_t threads = 60;
  ints indices = ints(threads * sites), to = ints(threads), counts = ints(9);
  std::vector<triple> triples = std::vector<triple>(threads);

  probing& with(std::size_t thread, site where, int index) {
    indices[thread * sites + to_bits(+where)] = index;
    return *this;
  }
  void run(std::size_t room = 6, const weft::listed_kernel& launched = probe) {
    launched(grid(threads).group(20), matrix(indices, threads, +sites), ints(10, 1), to, counts,
             matrix(ints(100, 2), 3, 8, 20), room, triples);
  }
};

void check_usable() {
  probing sound;
  sound.run();
  CHECK(sound.triples.back().items[0] == 1 + 2 + 2);
}

/// Only the last read can fault, and then only if `wanted` selects it.
constexpr auto careful =
    kernel<"careful">([](thread t, in<int> a, out<int> found, arg<std::uint64_t> far, arg<bool> wanted) {
      const auto i = t.global_id.x + t.global_id.y * t.grid_size.x;
      [[maybe_unused]] const auto unused = a[i + 1000] / 0;
      const auto early = a[i - 1];
      auto sum = t.var(if_else(i < a.size(), a[i], 0));
      sum += i >= a.size() || a[i] > 0;
      sum += i < a.size() && a[a[i]] > 0;
      t.if_(i > 0 && i <= a.size(), [&] { sum += 100 / early; });
      t.for_(0, i - 1000, [&](auto) { sum += a[-1]; });
      t.if_(i >= found.size(), [&] { t.return_(); });
      found[i] = sum + if_else(wanted && t.global_id.x >= 3 - t.global_id.y, a[far], 0);
    });

/// A thread that faults leaves its neighbour with a zero divisor, and the whole group with loops that have no end.
constexpr auto stranded = kernel<"stranded">([](thread t, in<int> a, in<int> indices, out<int> found) {
  auto tile = t.shared<int, 40>();
  const auto lane = t.local_id.x;
  tile[lane] = a[indices[t.global_id.x]];
  t.barrier();
  auto total = t.var(100 / tile[39 - lane]);
  auto left = t.var(10), reached = t.var(0);
  t.while_([&] { return reached < lane; }, [&] { reached += tile[39]; });
  t.while_([&] { return left > 0; },
           [&] {
             left -= tile[39];
             t.barrier();
             total += t.sub_group.shuffle(tile[lane], 0);
           });
  found[t.global_id.x] = total + reached;
});

/// If `starts` is too short, the last group has about 2^64 trips to make, and then a step of zero.
constexpr auto runaway = kernel<"runaway">([](thread t, in<std::uint64_t> starts, in<int> steps, out<int> found) {
  auto total = t.var(0), step = t.var(1);
  t.for_(0, 2, [&](auto turn) {
    auto left = t.var(t.local_id.x + 1);
    t.while_([&] { return left > 0; }, [&] { left -= step, ++total; });
    t.barrier();
    step = steps[turn];
  });
  t.for_(0, starts[t.group_id.x + 1] - starts[t.group_id.x], [&](auto) { total += 100, t.barrier(); });
  found[t.global_id.x] = total;
});

/// The highest thread is the first to pass the end, and no barrier follows.
constexpr auto sliding = kernel<"sliding">([](thread t, in<int> a, out<int> found) {
  auto k = t.var(0), total = t.var(0);
  t.barrier();
  t.while_([&] { return k < 8; }, [&] { total += a[t.local_id.x + k], ++k; });
  t.while_([&] { return a[k] != 9; }, [&] { ++k; });
  found[t.local_id.x] = total + k;
});

constexpr auto early_and_late = kernel<"early_and_late">([](thread t, in<int> early, in<int> late, out<int> marks) {
  marks[early[t.global_id.x]] = 1;
  t.for_(0, late.size(), [&](auto) {
    marks[late[t.global_id.x]] = 2;
    t.barrier();
  });
});

/// The first read vouches for the column of the second, but only on the threads that come to it.
constexpr auto with_below = kernel<"with_below">(
    [](thread t, in<int, 2> cells, out<int, 2> sums) {
      const auto x = t.global_id.x, y = t.global_id.y;
      t.if_(x < cells.columns(), [&] { sums(y, x) = cells(y, x) + if_else(y + 1 < cells.rows(), cells(y + 1, x), 0); });
    },
    weft::unchecked);

constexpr auto same_element = kernel<"same_element">(
    [](thread t, in<int> a, in<int> b, out<int> sum) { sum[t.global_id.x] = a[t.global_id.x] + b[t.global_id.x / 2]; });

constexpr auto count_wide =
    kernel<"count_wide">([](thread, inout<std::int64_t> total) { weft::atomic_add(total[0], 1); });
}  // namespace

TEST_CASE("a bad index names its value, its array's size, its thread and its kernel") {
  const std::tuple<site, int, std::string> cases[] = {
      {load, 10, "index 10 is out of bounds for argument 2, an array of size 10"},
      {load, INT_MIN, "index -2147483648 is out of bounds for argument 2"},
      {store, 23, "index 60 is out of bounds for argument 3, an array of size 60"},
      {store, -38, "index -1 is out of bounds for argument 3"},
      {atomic, INT_MAX, "index 2147483647 is out of bounds for argument 4, an array of size 9"},
      {row, 3, "row index 3 is out of bounds for argument 5, a matrix of 3 rows"},
      {row, -1, "row index -1 "},
      {column, 8, "column index 8 is out of bounds for argument 5, a matrix of 8 columns"},
      {fixed, 7, "index 7 is out of bounds for a shared array of size 7"},
      {fixed, -1'000'000, "index -1000000 is out of bounds for a shared array"},
      {sized, 6, "index 6 is out of bounds for argument 6, a shared array of size 6"},
      {own, 4, "index 4 is out of bounds for a thread's array of size 4"},
      {own, 1 << 28, "index 268435456 is out of bounds for a thread's array"},
      {table, 5, "index 5 is out of bounds for a table of size 5"},
      {field, 3, "index 3 is out of bounds for a field of size 3"},
      {stored_field, -1, "index -1 is out of bounds for a field of size 3"},
      {divisor, -1, "integer division by zero"}};
  on_each_schedule([&] {
    for (const auto& each : cases)
      CHECK_REFUSED(probing().with(37, get<0>(each), get<1>(each)).run(), get<2>(each),
                    ", at thread (37, 0, 0) in the kernel probe");
    check_usable();
  });
}

TEST_CASE("of several faults, the first of the lowest thread is reported") {
  on_each_schedule([] {
    CHECK_REFUSED(probing().with(55, load, 11).with(23, load, 12).with(22, table, 13).with(22, divisor, -1).run(),
                  "index 13 ", "thread (22, 0, 0)");
    CHECK_REFUSED(probing().with(4, row, 5).with(4, column, 9).run(), "row index 5 ");
    ints found(5 * 40);
    CHECK_REFUSED(careful(grid(40, 5), ints{1, 1}, found, 2, true), "index 2 ", "thread (3, 0, 0)");
    CHECK_REFUSED(careful(grid(2, 5), ints{1, 1}, found, 2, true), "thread (1, 2, 0)");
    ints many(many_rows());
    CHECK_REFUSED(same_element(grid(2 * many.size()), ints(77), many, found), "index 77 ", "thread (77, 0, 0)");
    CHECK_REFUSED(early_and_late(grid(4).group(4), ints{0, 1, 2, -3}, ints{0, -1, 2, 3}, found), "thread (1, 0, 0)");
  });
}

TEST_CASE("what is not selected, or not used, cannot fault") {
  const fenced<int> room(3);
  on_each_level([&] {
    for (const std::span a : {room.all().first(3), room.all().last(3)}) {
      std::ranges::copy(ints{1, 2, 1}, a.begin());
      ints found(5);
      careful(grid(70), a, found, UINT64_MAX, false);
      CHECK(found == ints{3, 104, 53, 101, 1});
      careful(grid(5), a.first(0), found, 0, false);
      CHECK(found == ints(5, 1));
      CHECK_REFUSED(careful(grid(5), a, found, UINT64_MAX, true), "index 18446744073709551615 ", "size 3");
      CHECK_REFUSED(careful(grid(5), a, found, std::uint64_t{1} << 32, true), "index 4294967296 ");
    }
  });
}

TEST_CASE("an unchecked kernel reads nothing for the threads that are outside a branch") {
  const fenced<int> room(10);
  const std::span cells = room.all().last(10);
  std::iota(cells.begin(), cells.end(), 0);
  on_each_level([&] {
    ints sums(10);
    with_below(grid(70, 2), matrix(cells, 2, 5), matrix(sums, 2, 5));
    CHECK(sums == ints{5, 7, 9, 11, 13, 5, 6, 7, 8, 9});
  });
}

TEST_CASE("a fault leaves no thread at a barrier, and is not hidden by those that follow from it") {
  on_each_schedule([] {
    ints indices(120), found(120);
    indices[79] = 5;
    CHECK_REFUSED(stranded(grid(120).group(40), ints{2}, indices, found), "index 5 ", "thread (79, 0, 0)");
    stranded(grid(40).group(40), ints{2}, indices, found);
    CHECK(found[39] == 50 + 5 * 2 + 40);
  });
}

TEST_CASE("a loop whose bounds a fault has spoiled ends") {
  using starts = std::vector<std::uint64_t>;
  on_each_level([] {
    ints found(8);
    CHECK_REFUSED(runaway(grid(8).group(4), starts{0, 2}, ints{1, 1}, found), "index 2 ", "thread (4, 0, 0)");
    CHECK_REFUSED(runaway(grid(4).group(4), starts{0, 2}, ints{}, found), "index 0 ", "thread (0, 0, 0)");
    runaway(grid(8).group(4), starts{0, 2, 3}, ints{2, 2}, found);
    CHECK(found == ints{202, 203, 205, 206, 102, 103, 105, 106});
    CHECK_REFUSED(sliding(grid(4).group(4), ints(4), found), "index 4 ", "thread (0, 0, 0)");
    CHECK_REFUSED(sliding(grid(4).group(4), ints(20), found), "index 20 ", "thread (0, 0, 0)");
  });
}

TEST_CASE("a group, or its shared memory, may be over the device's limit") {
  const weft::device device = weft::default_device();
  const std::size_t bytes = device.capabilities().shared_bytes;
  ints none;
  CHECK_REFUSED(same_element(grid(2048).group(2048), none, none, none), "a group of 2048 x 1 x 1 threads",
                "over the limit of", "same_element on " + device.name());
  CHECK_REFUSED(same_element(grid(64, 64).group(64, 64), none, none, none), "a group of 64 x 64 x 1 threads");
  CHECK_REFUSED(probing().run(bytes / sizeof(int)), "probe needs",
                "bytes of shared memory, over the limit of " + std::to_string(bytes) + " on " + device.name());
  CHECK_REFUSED(probing().run(INT_MAX), "bytes of shared memory");
  CHECK_REFUSED(probing().run(std::size_t{1} << 32), "argument 6", "is 4294967296");
  CHECK_NOTHROW(probing().run((bytes - 256) / sizeof(int)));
  check_usable();
}

TEST_CASE_FIXTURE(watched_device, "a device names the feature that it lacks" * drivers_only()) {
  std::vector<std::int64_t> total{0};
  driver->claimed.capabilities.wide_atomics = false;
  CHECK_REFUSED(count_wide.on(device)(grid(3), total), "private:0 has no 64-bit atomics", "count_wide");
  driver->claimed.fixed_shared_bytes = 16;
  CHECK_REFUSED(probing().run(6, probe.on(device)), "shared memory of a fixed size", "limit of 16 on private:0");
  count_wide(grid(3, 5, 2), total);
  CHECK(total[0] == 30);
}

TEST_CASE("a written array may overlap another only where each thread keeps to its own element") {
  ints values{1, 2, 3, 4};
  weft::buffer<int> stored(values);
  const ints tens{10, 20};
  same_element(grid(4), values, tens, values);
  same_element(grid(4), stored, tens, stored);
  CHECK(values == ints{11, 12, 23, 24});
  CHECK(same_rows(stored.read(), values));
  same_element(grid(4), values, values, stored);
  CHECK(same_rows(stored.read(), ints{22, 23, 35, 36}));

  const std::span all(values);
  same_element(grid(2), all.first(2), tens, all.last(2));
  CHECK(values == ints{11, 12, 21, 22});
  CHECK_REFUSED(same_element(grid(3), all.first(3), tens, all.last(3)), "argument 3", "overlaps argument 1");
  CHECK_REFUSED(same_element(grid(4), tens, stored, stored), "overlaps argument 2", "more than its own element");
  CHECK_REFUSED(same_element(grid(4, 2), values, tens, values), "more than its own element");
  CHECK_REFUSED(same_element(grid(4), stored.read(), tens, stored), "overlaps argument 1");
  CHECK(values == ints{11, 12, 21, 22});
}
