// Launching, pausing, stopping and failing.
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>
#include <thread>

#include "support/actors.hpp"

using namespace ring_tests;

TEST_CASE("a ring says which mode it has, and one that the device lacks is an error") {
  in_each_mode([](weft::ring_mode mode) {
    const auto ring = launch_relays({.actors = 3, .mode = mode});
    CHECK(ring.options().mode == mode);
    CHECK(tests::says(ring.explain(),
                      mode == weft::ring_mode::persistent ? "persistent, as asked" : "event-driven, as asked"));
    CHECK(tests::says(ring.explain(), weft::default_device().name()));
    CHECK((ring.options().most_sends == 256 && ring.options().reply_capacity == 1024));
  });
  if (tests::is_run_on("cpu")) return;

  // Rings take the device's seats until only one compute unit is left.
  std::vector<weft::ring<token, int>> rings;
  do rings.push_back(launch_relays({}));
  while (rings.back().options().mode == weft::ring_mode::persistent);
  const bool is_able = weft::default_device().capabilities().persistent_rings;
  const std::string reason = is_able ? "compute unit" : "cannot talk to the host";
  CHECK(rings.size() <= weft::detail::device_access::accelerator_of(weft::default_device())->facts().compute_units);
  CHECK(tests::says(rings.back().explain(), reason));
  CHECK_REFUSED(launch_relays({.mode = weft::ring_mode::persistent}), "relay cannot be persistent", reason);
  rings.front().stop();
  CHECK((launch_relays({}).options().mode == weft::ring_mode::persistent) == (rings.size() > 1));
}

TEST_CASE("the automatic device runs a ring on the CPU") {
  weft::buffer<account> accounts(1);
  CHECK(tests::says(launch_clerks({}, accounts.slice(0, 1), weft::param(false), weft::device("auto")).explain(),
                    "on cpu"));
}

TEST_CASE("bad options, actors and handles are refused") {
  CHECK_REFUSED(launch_relays({.actors = 0}), "`actors`", "relay", "is 0");
  CHECK_REFUSED(launch_relays({.capacity = 0}), "`capacity`", "is 0");
  CHECK_REFUSED(launch_relays({.reply_capacity = SIZE_MAX}), "`reply_capacity`", "1073741824");
  CHECK_REFUSED(launch_relays({.workers = -1}), "`workers`", "is -1");
  CHECK_REFUSED(launch_relays({.most_sends = INT32_MAX}), "`most_sends`");
  CHECK_REFUSED(launch_relays({.actors = INT32_MAX, .capacity = 1 << 30}), "out of memory");

  auto ring = launch_relays({.actors = 3});
  CHECK_REFUSED(ring.send(3, {}), "relay has no actor 3", "0 to 2");
  CHECK_REFUSED(ring.send(-1, {}), "no actor -1");
  CHECK_REFUSED(ring.send(std::uint64_t{1} << 32, {}), "no actor 4294967296");
  CHECK_REFUSED(ring.depth(3), "no actor 3");
  auto moved = std::move(ring);
  CHECK_REFUSED(ring.stop(), "holds nothing");  // NOLINT(bugprone-use-after-move)
  moved.send(2, {0, 0, 1});
  moved.stop(), moved.stop(), moved.pause();
  CHECK_REFUSED(moved.send(0, {}), "relay has stopped");
  CHECK_REFUSED(moved.resume(), "relay has stopped");
  CHECK(all_replies(moved) == std::vector{2});
}

TEST_CASE("a paused ring's state can be read and written, and a running one's cannot") {
  in_each_mode([](weft::ring_mode mode) {
    for (const std::size_t first : {0U, 1U}) {
      weft::buffer<account> accounts(2 + first);
      weft::param echoes(true);
      clerks ring = launch_clerks({.actors = 2, .mode = mode}, accounts.slice(first, 2), echoes);
      ring.send(1, {0, 5});
      CHECK(ring.receive(ample).has_value());
      CHECK_REFUSED(accounts.read(), "cannot be read", "argument 1 of the running ring clerk", "pause");
      CHECK_REFUSED(accounts.write(), "cannot be written");
      CHECK_REFUSED(launch_clerks({}, accounts, false), "running ring clerk");
      weft::buffer<account> copy(accounts.size());
      weft::queue queue;
      CHECK_REFUSED(queue.copy(accounts, copy).wait(), "running ring clerk");

      ring.pause(), ring.pause();
      CHECK(accounts.read()[first + 1].sum == 5);
      accounts.write()[first + 1].sum = 100;
      echoes = false;
      ring.send(1, {0, 6});
      std::this_thread::sleep_for(2ms);
      CHECK(ring.statistics().handled == 1);
      ring.resume(), ring.resume();
      ring.stop();
      CHECK(accounts.read()[first + 1].sum == 106);
      CHECK(all_replies(ring).empty());
    }

    std::vector<account> on_host(1, {.count = 3, .sum = 0, .last = 0, .out_of_order = 0});
    clerks ring = launch_clerks({.mode = mode}, on_host, true);
    ring.send(0, {0, 1});
    CHECK(ring.receive(ample).has_value());
    ring = {};
    CHECK(on_host[0].count == 4);
  });
}

TEST_CASE("the zeros of a ring that had no message do not come after a later copy") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(100);
    launch_clerks({.mode = mode}, accounts, false).stop();
    weft::queue().write(std::vector<account>(100, {1, 2, 3, 4}), accounts).wait();
    CHECK(accounts.read()[99].sum == 2);
  });
}

TEST_CASE("a paused ring gives the replies of all that it has handled") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(3);
    clerks ring = launch_clerks({.actors = 3, .mode = mode, .reply_capacity = 1}, accounts, true);
    for (int actor = 0; actor < 3; ++actor) ring.send(actor, {0, 1});
    CHECK(eventually([&] { return ring.statistics().handled == 3; }));
    ring.pause();
    for (int actor = 0; actor < 3; ++actor) CHECK(ring.receive(0s).has_value());
  });
}

TEST_CASE("a batch that stop cuts short says how much was taken") {
  weft::buffer<account> accounts(1);
  clerks ring = launch_clerks({.capacity = 3}, accounts, false);
  ring.pause();
  std::string refusal = "none";
  std::jthread sender([&] {
    refusal = tests::unless_refused([&] { ring.send(0, numbers(0, 1, 1'000'000)); },
                                    {"it took the first", "of these 1000000"});
  });
  CHECK(eventually([&] { return ring.depth(0) == 3; }));
  ring.stop(), sender.join();
  CHECK(refusal == "");
}

TEST_CASE("stop and the destructor need nobody to receive") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    for (const bool stops : {true, false}) {
      clerks ring = launch_clerks({.capacity = 4, .policy = weft::when_full::reject, .mode = mode}, accounts, true);
      int sent = 0;
      CHECK(eventually([&] {
        while (ring.send(0, {0, sent + 1})) ++sent;
        return ring.statistics().handled > 4 && ring.depth(0) == 4;
      }));
      if (stops) ring.stop();
      if (stops) CHECK(all_replies(ring) == numbers(0, 1, sent));
    }
    // Nor does the destructor wait for actors that never run out of work.
    auto ring = launch_relays({.mode = mode});
    ring.send(0, {INT32_MAX, 0, 1});
    CHECK(eventually([&] { return ring.statistics().handled > 2; }));
  });
}

TEST_CASE("stop releases those that wait to send or to receive") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    clerks ring = launch_clerks({.capacity = 1, .mode = mode}, accounts, false);
    std::string refusal = "none";
    bool has_received = true;
    std::int64_t sent = 0;
    {
      const std::jthread receiver([&] { has_received = ring.receive().has_value(); });
      const std::jthread sender([&] {
        refusal = tests::unless_refused(
            [&] {
              while (ring.send(0, {0, 1})) ++sent;
            },
            {"has stopped"});
      });
      CHECK(eventually([&] { return ring.statistics().handled > 2; }));
      ring.pause();
      std::this_thread::sleep_for(2ms);
      ring.stop();
    }
    CHECK(refusal == "");
    CHECK_FALSE(has_received);
    CHECK(accounts.read()[0].count == sent);
  });
}

TEST_CASE("a fault stops the ring, and the replies before it are kept") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(2);
    clerks ring = launch_clerks({.actors = 2, .mode = mode, .reply_capacity = 8}, accounts, true);
    ring.send(0, numbers(0, 1, 9));
    CHECK(eventually([&] { return ring.statistics().handled == 9; }));  // and the last reply waits for room
    ring.send(1, std::vector<numbered>{{5, 1}, {0, 2}});
    CHECK(eventually([&] {
      return !tests::unless_refused([&] { ring.send(0, std::span<numbered>()); }, {"?"}).starts_with("nothing");
    }));
    CHECK_REFUSED(ring.send(0, {0, 1}), "index 7 is out of bounds for argument 1", "size 2",
                  "actor 1 of the ring clerk");
    CHECK((accounts.read()[0].count == 9 && accounts.read()[1].count == 0));
    for (int number = 1; number <= 9; ++number) CHECK(ring.receive(0s).value().number == number);
    CHECK_REFUSED(ring.receive(0s), "index 7");
    CHECK_REFUSED(ring.stop(), "index 7");
    CHECK_REFUSED(ring.resume(), "index 7");
    CHECK(ring.statistics().handled == 9);

    const auto outcome = [&](token given, int sends = 0) {
      auto relays = launch_relays({.actors = 2, .mode = mode, .most_sends = sends}, false);
      relays.send(1, given);
      return relays.receive(ample);
    };
    CHECK_REFUSED(outcome({0, 0, 0}), "division by zero", "actor 1 of the ring relay");
    CHECK_REFUSED(outcome({1, 1, 1}), "actor 1 of relay sent a message", "no actor 2");
    CHECK_REFUSED(outcome({1, INT32_MAX, 1}), "no actor 2147483647");
    CHECK_REFUSED(outcome({1, 0, 257}), "more than 256 sends", "`most_sends`");
    CHECK(outcome({1, 0, 257}, 257).value() == 0);
  });
}

TEST_CASE("other work goes on beside a busy ring") {
  in_each_mode([](weft::ring_mode mode) {
    auto ring = launch_relays({.mode = mode});
    ring.send(0, {INT32_MAX, 0, 1});
    for (int round = 0; round < 3; ++round) {
      const std::uint64_t before = ring.statistics().handled;
      CHECK(weft::iota(1000).sum() == 499'500);
      weft::default_device().trim();
      CHECK(eventually([&] { return ring.statistics().handled > before; }));
    }
  });
}

TEST_CASE("an idle ring uses almost no CPU, even if it is blocked" * tests::large()) {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    clerks ring = launch_clerks({.mode = mode, .reply_capacity = 1}, accounts, true);
    for (const int number : {1, 2}) {
      ring.send(0, {0, number});
      // One thread that spins would use all of each 100 ms.
      CHECK(eventually([&] {
        const std::clock_t start = std::clock();
        std::this_thread::sleep_for(100ms);
        return std::clock() - start < CLOCKS_PER_SEC / 1000;
      }));
    }
    CHECK(ring.receive(ample).value().number == 1);
    CHECK(ring.receive(ample).value().number == 2);
  });
}

TEST_CASE("a resident kernel serves many rounds, and another takes over when it leaves" * tests::drivers_only()) {
  in_each_mode([](weft::ring_mode mode) {
    if (mode != weft::ring_mode::persistent) return;
    using weft::detail::rings::forced_group_size, weft::detail::rings::forced_polls;
    const int usual = forced_polls, rounds = scaled(300);
    for (const int polls : {tests::is_simulated() ? usual : INT32_MAX, 1}) {
      forced_polls = polls, forced_group_size = 4;
      weft::buffer<account> accounts(10);
      clerks ring = launch_clerks({.actors = 10, .mode = mode}, accounts, true);
      forced_polls = usual, forced_group_size = 0;
      const auto start = std::chrono::steady_clock::now();
      for (int number = 1; number <= rounds; ++number) {
        for (int actor = 0; actor < 10; ++actor) ring.send(actor, {0, number});
        for (int actor = 0; actor < 10; ++actor) REQUIRE(ring.receive(ample).value().number == number);
      }
      ring.stop();
      const auto renewals = static_cast<std::uint64_t>((std::chrono::steady_clock::now() - start) / 250ms);
      if (polls == INT32_MAX) CHECK(ring.statistics().launches <= 1 + renewals);
      if (polls == 1) CHECK(ring.statistics().launches > 1);
      for (const account& each : accounts.read()) CHECK(each.count == rounds);
    }
  });
}

TEST_CASE("a forked child cannot use a ring, and does not wait for it" * tests::cpu_only()) {
  auto ring = launch_relays({});
  const pid_t child = fork();
  if (child == 0) {
    const bool is_refused = tests::unless_refused([&] { ring.stop(); }, {"fork"}).empty() &&
                            tests::unless_refused([&] { static_cast<void>(ring.receive(0s)); }, {"fork"}).empty() &&
                            tests::unless_refused([&] { ring.send(0, {0, 0, 1}); }, {"fork"}).empty();
    ring = {};
    _exit(is_refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
