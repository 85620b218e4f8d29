// Several threads send numbered messages under each policy, while another pauses the ring. Every one is accounted for.
#include <atomic>
#include <random>
#include <thread>

#include "support/actors.hpp"

using namespace ring_tests;

namespace {
constexpr int soak_actors = 5, soak_senders = 4, soak_accounts = soak_actors * soak_senders;

/// Sends the numbers from 1 to `count` to each actor, and gives how many were rejected.
std::uint64_t send_numbers(clerks& ring, int sender, int count) {
  std::minstd_rand chance(static_cast<unsigned>(sender) + 1);
  std::uint64_t rejected = 0;
  for (int first = 1, last = 0; first <= count; first = last + 1) {
    last = std::min(count, first + (chance() % 2 == 0 ? 0 : static_cast<int>(chance() % 400)));
    const std::vector<numbered> batch = numbers(sender, first, last);
    for (int actor = 0; actor < soak_actors; ++actor) rejected += batch.size() - ring.send(actor, batch);
    if (ring.options().policy != weft::when_full::wait && chance() % 4 == 0) std::this_thread::yield();
  }
  return rejected;
}

void soak(weft::ring_mode mode, weft::when_full policy, int total) {
  CAPTURE(static_cast<int>(policy));
  const int count = total / soak_accounts;
  weft::buffer<account> accounts(soak_accounts);
  clerks ring = launch_clerks({.actors = soak_actors,
                               .capacity = 3001,
                               .policy = policy,
                               .mode = mode,
                               .reply_capacity = 20'011,
                               .workers = tests::is_run_on("cpu") ? 2 : 0},
                              accounts, true);
  std::vector<account> echoed(soak_accounts);
  std::atomic<std::uint64_t> rejected = 0;
  int pauses = 0, wrong_while_paused = 0;
  {
    const std::jthread receiver([&] {
      std::vector<numbered> room(1000);
      while (const std::size_t got = ring.receive(room))
        for (const numbered each : std::span(room).first(got)) {
          account& own = echoed.at(static_cast<std::size_t>(each.sender));
          own = {own.count + 1, own.sum + each.number, each.number,
                 own.out_of_order + (each.number <= own.last ? 1 : 0)};
        }
    });
    {
      const std::jthread pauser([&](const std::stop_token& done) {
        do {
          std::this_thread::sleep_for(5ms);
          ring.pause();
          std::int64_t handled = 0;
          for (const account& each : accounts.read()) handled += each.count;
          wrong_while_paused += std::cmp_equal(handled, ring.statistics().handled) ? 0 : 1;
          ring.resume(), ++pauses;
        } while (!done.stop_requested());
      });
      std::vector<std::jthread> senders;
      for (int sender = 0; sender < soak_senders; ++sender)
        senders.emplace_back([&, sender] { rejected += send_numbers(ring, sender, count); });
    }
    ring.stop();
  }

  const weft::ring_statistics done = ring.statistics();
  const bool drops = policy >= weft::when_full::drop_oldest;
  CHECK((pauses > 0 && wrong_while_paused == 0));
  CHECK(done.handled + done.dropped + done.rejected == count * soak_accounts);
  CHECK((done.rejected == rejected && done.waiting == 0 && done.replies == 0));
  CHECK((drops || done.dropped + done.dropped_replies == 0));
  CHECK((policy == weft::when_full::reject || done.rejected == 0));
  std::int64_t handled = 0, received = 0;
  for (std::size_t i = 0; i < soak_accounts; ++i) {
    const account kept = accounts.read()[i], seen = echoed[i];
    handled += kept.count, received += seen.count;
    CHECK(kept.out_of_order + seen.out_of_order == 0);
    CHECK((done.dropped_replies != 0 || (kept.count == seen.count && kept.sum == seen.sum)));
    CHECK((policy != weft::when_full::wait || (kept.count == count && kept.last == count)));
  }
  CHECK(handled == done.handled);
  CHECK(received == done.handled - done.dropped_replies);
}

void soak_each(int total) {
  in_each_mode([&](weft::ring_mode mode) {
    for (const auto policy :
         {weft::when_full::wait, weft::when_full::reject, weft::when_full::drop_oldest, weft::when_full::drop_newest})
      soak(mode, policy, total);
  });
}
}  // namespace

TEST_CASE("a short soak accounts for every message") { soak_each(scaled(200'000)); }

TEST_CASE("a soak of 10^7 messages accounts for every one" * tests::large()) {
  if (tests::is_simulated()) MESSAGE("skipped: a simulator has the short soak");
  else soak_each(10'000'000);
}
