#include "../support/table_kernel.hpp"

using namespace tests;
using enum weft::memory_order;
using weft::arg, weft::grid, weft::in, weft::inout, weft::issue_kind, weft::memory_scope, weft::out;

namespace {
void check_race(const weft::validation_report& report, std::initializer_list<const char*> parts) {
  INFO(report);
  REQUIRE(!report.ok());
  CHECK(report.issues[0].kind == issue_kind::race);
  CHECK(report.devices.empty());
  for (const char* part : parts) CHECK(says(report.issues[0].message, part));
}

void check_sound(const weft::validation_report& report) {
  INFO(report);
  CHECK(report.issues.size() == report.count(issue_kind::not_compared));
  CHECK(report.devices.size() == (is_run_on("cpu") ? 0 : 1));
}
}  // namespace

TEST_CASE("validate names both threads of a race" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, inout<int, 2> a, arg<int> mode) {
    auto x = t.global_id.x, y = t.global_id.y;
    t.if_(mode == 0, [&] { a(y, x) = a(1, 2) + 1; });
    t.if_(mode == 1, [&] { a(0, x) = y; });
    t.if_(mode == 2, [&] { t.if_(x + y == 0, [&] { a(1, 0) = 0; }).else_([&] { weft::atomic_add(a(1, 0), 1); }); });
    t.if_(mode == 3, [&] { weft::atomic_add(a(0, 0), 1, relaxed, memory_scope::group); });
    t.if_(mode == 4, [&] { a(y, x) = weft::if_else(x == 2 && y == 1, a(1, 2), 0); });
  }));
  std::vector<int> a(6);
  const auto run = [&](const grid& threads, int mode) { return kernel.validate(threads, weft::matrix(a, 2, 3), mode); };
  check_race(run(grid(3, 2), 0), {"element (1, 2) of argument 1", "reads it and thread (2, 1, 0) writes it"});
  check_race(run(grid(3, 2), 1), {"element (0, 0)", "thread (0, 0, 0) writes it and thread (0, 1, 0) writes it"});
  check_race(run(grid(3, 2), 2), {"thread (0, 0, 0) writes it and thread (1, 0, 0) changes it atomically"});
  check_race(run(grid(3, 2).group(3, 1), 3), {"from two groups"});
  check_sound(run(grid(3, 2).group(3, 2), 3));
  check_sound(run(grid(3, 2), 4));

  const auto many = run(grid(3, 10'001), 1);
  CHECK(many.count(issue_kind::race) == 1);
  CHECK(many.issues[0].count == 30'000);
}

TEST_CASE("barriers order the accesses of a group, or of a sub-group") {
  const table_kernel kernel(recording_of([](weft::thread t, inout<int> a, arg<int> distance, arg<int> mode) {
    auto i = t.global_id.x, lane = t.local_id.x;
    auto tile = t.shared<int, 64>();
    t.if_(mode < 3, [&] { tile[lane] = i; }).else_([&] { a[i] = i; });
    t.if_(mode == 1, [&] { t.sub_group.barrier(); });
    t.if_(mode >= 2, [&] { t.barrier(); });
    auto other = weft::if_else(mode < 3, tile[lane ^ distance], a[i ^ distance]);
    t.barrier();
    a[i] = other;
  }));
  std::vector<int> a(128);
  const auto run = [&](int distance, int mode) { return kernel.validate(grid(128).group(64), a, distance, mode); };
  check_sound(run(0, 0));
  check_race(run(1, 0), {"element 1 of shared array 1", "thread (0, 0, 0) reads it and thread (1, 0, 0) writes it"});
  check_sound(run(31, 1));
  check_race(run(32, 1), {"element 32 of shared array 1"});
  check_sound(run(32, 2));
  check_sound(run(63, 3));
  check_race(run(64, 3), {"argument 1"});
}

TEST_CASE("the last group to finish may read what the others released") {
  if (is_oclgrind()) {
    MESSAGE("skipped: Oclgrind knows no order between groups, and so calls this a race");
    return;
  }
  const table_kernel kernel(recording_of([](weft::thread t, inout<int> parts, inout<int> done, arg<int> fences) {
    auto groups = t.grid_size.x / t.group_size.x;
    auto is_last = t.shared<bool, 1>();
    const auto fence = [&](int which) {
      t.if_((fences & which) != 0, [&] { t.fence(); });
      t.if_((fences & which * 8) != 0, [&] { t.fence(seq_cst, memory_scope::group); });
    };
    parts[t.global_id.x] = 1;
    fence(4);
    t.barrier();
    t.if_(t.local_id.x == 0, [&] {
      fence(1);
      auto before = weft::atomic_add(done[0], 1);
      fence(2);
      is_last[0] = before == groups - 1;
    });
    t.barrier();
    t.if_(is_last[0] && t.local_id.x == 1, [&] { t.for_(0, t.grid_size.x, [&](auto k) { done[1] += parts[k]; }); });
  }));
  std::vector<int> parts(400), done(2);
  const auto run = [&](int fences) { return kernel.validate(grid(400).group(8), parts, done, fences); };
  check_sound(run(1 | 2));
  check_sound(run(4 | 2));
  for (const int fences : {0, 1, 2, 8 | 2, 1 | 16}) {
    INFO("fences ", fences);
    check_race(run(fences), {"element 0 of argument 1", "thread (0, 0, 0) writes it and thread (393, 0, 0) reads it"});
  }
}

TEST_CASE("a lock orders what it guards, if it acquires and releases" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, inout<int> lock, inout<int> total, arg<bool> releases) {
    auto waiting = t.var(true);
    t.while_([&] { return waiting; },
             [&] {
               auto held = weft::atomic_compare_exchange(lock[0], 0, 1, acquire);
               t.if_(held == 0, [&] {
                 total[0] += 1;
                 t.if_(releases, [&] { t.fence(release); });
                 weft::atomic_store(lock[0], 0);
                 waiting = false;
               });
             });
  }));
  std::vector<int> lock(1), total(1);
  check_sound(kernel.validate(grid(20'000), lock, total, true));
  check_race(kernel.validate(grid(2), lock, total, false), {"argument 2"});
}

TEST_CASE("an atomic whose result is ignored orders nothing" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, inout<int> a) {
    t.if_(t.global_id.x == 0, [&] { a[1] = 1; });
    weft::atomic_add(a[0], 1, acq_rel);
    t.if_(t.global_id.x == 1, [&] { a[2] = a[1]; });
  }));
  std::vector<int> a(3);
  check_race(kernel.validate(grid(2), a), {"element 1"});
}

TEST_CASE("a wait that a device might never end is reported, and no device is tried") {
  table_kernel kernel(recording_of([](weft::thread t, inout<int> a, arg<int> sender, arg<int> receiver) {
    const auto flag = [&] {
      auto now = weft::atomic_load(a[0], acquire);
      return now == 0;
    };
    t.if_(t.global_id.x == receiver, [&] {
      t.while_(flag, [&] { t.sleep(10); });
      a[2] = a[1];
    });
    t.if_(t.global_id.x == sender, [&] {
      a[1] = 7;
      weft::atomic_store(a[0], 1, release);
    });
  }));
  kernel.options.most_iterations = 1000;
  std::vector<int> a(3);
  if (is_run_on("cpu")) check_sound(kernel.validate(grid(8).group(4), a, 1, 6));

  const auto report = kernel.validate(grid(8).group(4), a, 6, 1);
  REQUIRE(report.count(issue_kind::endless_loop) == 1);
  CHECK(says(report.issues[0].message, "thread (1, 0, 0) is still in a while_ after 1000 iterations"));
  CHECK(report.devices.empty());
  // On vector lanes, thread 0 cannot go past the loop that thread 1 is in.
  CHECK(kernel.validate(grid(8).group(4), a, 0, 1).count(issue_kind::endless_loop) == 1);
}

TEST_CASE("a lock that is held past the end of its loop would hang vector lanes" * cpu_only()) {
  table_kernel kernel(recording_of([](weft::thread t, inout<int> a) {
    const auto is_held = [&] {
      auto held = weft::atomic_exchange(a[0], 1, acquire);
      return held != 0;
    };
    t.while_(is_held, [] {});
    a[1] += 1;
    weft::atomic_store(a[0], 0, release);
  }));
  kernel.options.most_iterations = 1000;
  std::vector<int> a(2);
  CHECK(kernel.validate(grid(2), a).count(issue_kind::endless_loop) == 1);
  check_sound(kernel.validate(grid(5).group(1), a));
}

TEST_CASE("validate finds reads of unset shared memory, if their values are used" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, out<int> a, weft::shared<int> tile, arg<int> used) {
    auto lane = t.local_id.x;
    t.if_(lane < 3 || t.group_id.x == 0, [&] { tile[lane] = lane; });
    t.barrier();
    a[t.global_id.x] = weft::if_else(lane < used, tile[lane], 0);
  }));
  std::vector<int> a(12);
  check_sound(kernel.validate(grid(12).group(4), a, 4, 3));
  const auto report = kernel.validate(grid(12).group(4), a, 4, 4);
  REQUIRE(report.count(issue_kind::unset_read) == 1);
  CHECK(to_string(report.issues[0]) ==
        "error: thread (7, 0, 0) reads element 3 of argument 2, in shared memory, which is unset (2 cases)");
}
