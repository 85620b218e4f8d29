// Order, batches, and what happens when a queue is full.
#include <algorithm>
#include <atomic>
#include <thread>

#include "support/actors.hpp"

using namespace ring_tests;

TEST_CASE("an actor handles each message once, in each sender's order, at any capacity") {
  in_each_mode([](weft::ring_mode mode) {
    for (const std::size_t capacity : {1U, 3U, 1000U}) {
      CAPTURE(capacity);
      constexpr int actors = 5, senders = 3;
      const int count = scaled(capacity < 10 ? 60 : 3000), total = actors * senders * count;
      const int workers = tests::is_run_on("cpu") ? 2 : 0;
      weft::buffer<account> accounts(actors * senders);
      clerks ring =
          launch_clerks({.actors = actors, .capacity = capacity, .mode = mode, .workers = workers}, accounts, true);

      // Each receiver sees any one account's replies in order.
      std::atomic<int> received = 0, out_of_order = 0;
      std::atomic<std::int64_t> sum = 0;
      const auto receive = [&](std::size_t at_once) {
        std::vector<numbered> room(at_once);
        std::vector<int> last(actors * senders);
        while (const std::size_t got = ring.receive(room)) {
          for (const numbered each : std::span(room).first(got)) {
            out_of_order +=
                each.number <= std::exchange(last.at(static_cast<std::size_t>(each.sender)), each.number) ? 1 : 0;
            sum += each.number;
          }
          received += static_cast<int>(got);
        }
      };
      {
        const std::jthread singly(receive, 1), in_batches(receive, 37);
        {
          std::vector<std::jthread> threads;
          for (int sender = 0; sender < senders; ++sender)
            threads.emplace_back([&, sender, batch = 1 + 20 * sender] {
              for (int first = 1; first <= count; first += batch)
                for (int actor = 0; actor < actors; ++actor)
                  ring.send(actor, numbers(sender, first, std::min(first + batch - 1, count)));
            });
        }
        ring.stop();
      }
      const std::int64_t each_sum = std::int64_t{count} * (count + 1) / 2;
      CHECK(received == total);
      CHECK(out_of_order == 0);
      CHECK(sum == actors * senders * each_sum);
      CHECK(ring.statistics().handled == total);
      for (const account& each : accounts.read())
        CHECK((each.count == count && each.sum == each_sum && each.out_of_order == 0));
    }
  });
}

TEST_CASE("more actors than a round has turns are all served") {
  in_each_mode([](weft::ring_mode mode) {
    const int actors = tests::is_simulated() ? 700 : 10'007;
    weft::buffer<account> accounts(static_cast<std::size_t>(actors));
    clerks ring = launch_clerks({.actors = actors, .capacity = 2, .mode = mode}, accounts, false);
    ring.pause();
    for (int actor = 0; actor < actors; ++actor) ring.send(actor, numbers(0, actor + 1, actor + 2));
    ring.stop();
    int wrong = 0, actor = 0;
    for (const account& each : accounts.read()) wrong += each.count != 2 || each.sum != 2 * actor++ + 3 ? 1 : 0;
    CHECK(wrong == 0);
  });
}

TEST_CASE("a full inbox follows the policy") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    const auto paused = [&](weft::when_full policy) {
      clerks ring =
          launch_clerks({.capacity = 5, .policy = policy, .mode = mode, .reply_capacity = 100}, accounts, true);
      ring.pause();
      return ring;
    };

    clerks ring = paused(weft::when_full::reject);
    CHECK(ring.send(0, numbers(0, 1, 8)) == 5);
    CHECK_FALSE(ring.send(0, {0, 9}));
    CHECK((ring.statistics().rejected == 4 && ring.statistics().dropped == 0));
    ring.stop();
    CHECK(all_replies(ring) == numbers(0, 1, 5));

    ring = paused(weft::when_full::drop_newest);
    CHECK(ring.send(0, numbers(0, 1, 8)) == 8);
    CHECK(ring.send(0, {0, 9}));
    CHECK((ring.statistics().dropped == 4 && ring.depth(0) == 5));
    ring.stop();
    CHECK(all_replies(ring) == numbers(0, 1, 5));

    ring = paused(weft::when_full::drop_oldest);
    CHECK(ring.send(0, numbers(0, 1, 3)) == 3);
    CHECK(ring.send(0, numbers(0, 4, 20)) == 17);
    CHECK(ring.send(0, {0, 21}));
    CHECK((ring.statistics().dropped == 16 && ring.depth(0) == 5));
    ring.stop();
    CHECK(all_replies(ring) == numbers(0, 17, 21));

    ring = paused(weft::when_full::wait);
    std::atomic<bool> has_sent = false;
    std::jthread sender([&] { ring.send(0, numbers(0, 1, 8)), has_sent = true; });
    CHECK(eventually([&] { return ring.depth(0) == 5; }));
    std::this_thread::sleep_for(5ms);
    CHECK_FALSE(has_sent);
    ring.resume();
    sender.join();
    ring.stop();
    CHECK(all_replies(ring) == numbers(0, 1, 8));
  });
}

TEST_CASE("a full queue of replies follows the policy") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    for (const auto policy :
         {weft::when_full::wait, weft::when_full::reject, weft::when_full::drop_oldest, weft::when_full::drop_newest}) {
      CAPTURE(static_cast<int>(policy));
      clerks ring =
          launch_clerks({.capacity = 40, .policy = policy, .mode = mode, .reply_capacity = 3}, accounts, true);
      ring.send(0, numbers(0, 1, 40));
      const bool drops = policy >= weft::when_full::drop_oldest;
      CHECK(eventually([&] { return ring.statistics().replies == 3; }));
      for (int number = 1; !drops && number <= 10; ++number) CHECK(ring.receive(ample).value().number == number);
      ring.stop();
      CHECK(ring.statistics().dropped_replies == (drops ? 37 : 0));
      CHECK(all_replies(ring) == (!drops                                   ? numbers(0, 11, 40)
                                  : policy == weft::when_full::drop_oldest ? numbers(0, 38, 40)
                                                                           : numbers(0, 1, 3)));
    }
  });
}

TEST_CASE("a sender that keeps dropping the oldest does not keep the rest from being handled" * tests::large()) {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    clerks ring = launch_clerks({.policy = weft::when_full::drop_oldest, .mode = mode}, accounts, false);
    int sent = 0;
    {
      const std::jthread sender([&](const std::stop_token& done) {
        while (!done.stop_requested() && sent < INT32_MAX) ring.send(0, {0, ++sent});
      });
      for (std::uint64_t round = 1; round <= 5; ++round) {
        CHECK(eventually([&] { return ring.statistics().handled > 2000 * round; }));
        ring.pause();
        CHECK(eventually([&] { return ring.depth(0) == 1024; }));
        ring.resume();
      }
    }
    ring.stop();
    CHECK((accounts.read()[0].last == sent && accounts.read()[0].out_of_order == 0));
    CHECK(ring.statistics().handled + ring.statistics().dropped == sent);
  });
}

TEST_CASE("receive waits as long as it is told to") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    clerks ring = launch_clerks({.mode = mode}, accounts, true);
    CHECK_FALSE(ring.receive(0s).has_value());
    CHECK_FALSE(ring.receive(-1h).has_value());
    const auto start = std::chrono::steady_clock::now();
    CHECK_FALSE(ring.receive(3.5ms).has_value());
    CHECK(std::chrono::steady_clock::now() - start >= 3.5ms);
    CHECK(ring.receive(std::span<numbered>()) == 0);

    const std::jthread late([&] { std::this_thread::sleep_for(5ms), ring.send(0, {0, 7}); });
    CHECK(ring.receive(std::chrono::nanoseconds::max()).value().number == 7);
    ring.send(0, {0, 8});
    CHECK(eventually([&] { return ring.receive(0s).has_value(); }));
  });
}

TEST_CASE("a ring tells what it has done while it runs") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(3);
    clerks ring = launch_clerks({.actors = 3, .mode = mode}, accounts, false);
    CHECK(ring.statistics().latency.samples == 0);
    ring.pause();
    const auto start = std::chrono::steady_clock::now();
    ring.send(0, numbers(0, 1, 160)), ring.send(2, numbers(0, 1, 32));
    const weft::ring_statistics before = ring.statistics();
    CHECK((before.handled == 0 && before.waiting == 192 && before.deepest == 160 && ring.depth(2) == 32));
    std::this_thread::sleep_for(20ms);
    ring.resume();
    CHECK(eventually([&] { return ring.statistics().handled == 192 && ring.statistics().latency.samples == 12; }));
    const weft::ring_statistics after = ring.statistics();
    CHECK(after.waiting == 0);
    CHECK(after.latency.median >= 0.93 * 20ms);
    CHECK(after.latency.p999 <= 1.07 * (std::chrono::steady_clock::now() - start));
  });
}

TEST_CASE("percentiles are within 7%" * tests::cpu_only()) {
  using weft::detail::rings::latencies;
  for (const std::uint64_t unit : {1ULL, 1'000ULL, 7'777'777'777ULL}) {
    latencies times;
    for (std::uint64_t k = 1; k <= 1000; ++k) times.add(k * unit);
    latencies::counts counts{};
    times.add_to(counts);
    const weft::ring_latency found = latencies::summary_of(counts);
    const auto is_near = [&](std::chrono::nanoseconds time, double rank) {
      return std::abs(static_cast<double>(time.count()) / static_cast<double>(unit) / rank - 1) < 0.07;
    };
    CHECK((found.samples == 1000 && is_near(found.median, 500) && is_near(found.p90, 900) && is_near(found.p99, 990) &&
           is_near(found.p999, 999)));
  }
}
