// A body is the kernel language, and means what a kernel would.
#include <atomic>
#include <bit>
#include <stdexcept>
#include <thread>

#include "support/actors.hpp"

using namespace ring_tests;

namespace {
struct mixture {
  bool flag;
  std::int8_t tiny;
  std::uint16_t small;
  float x;
  std::int64_t wide;
  char letters[3];
};
WEFT_RECORD(mixture, flag, tiny, small, x, wide, letters);

constexpr auto curve = [](auto x) { return weft::sin(x * x + 0.1F) + weft::sqrt(weft::abs(x)) / 3; };

constexpr auto mixer =
    weft::ring_kernel<"mixer">([](weft::actor self, weft::message<mixture> given, weft::outbox<mixture> out) {
      auto next = self.var(given);
      next.flag = !given.flag, next.tiny = -given.tiny, next.small = given.small + 1, next.x = curve(given.x);
      next.wide = given.wide * 3, next.letters[2] = given.letters[given.small % 3];
      out.send(next);
    });

constexpr std::int16_t primes[] = {2, 3, 5, 7, 11, 13};

/// Replies with each way to write the message as a sum of two primes, and with -1 unless it has found a double.
constexpr auto splitter =
    weft::ring_kernel<"splitter">([](weft::actor self, weft::message<std::uint8_t> wanted,
                                     weft::outbox<std::int16_t> out, weft::in<int> limits, weft::inout<int> total) {
      const auto known = self.table<primes>();
      const auto found = self.array<int, 2>();
      weft::atomic_add(total[0], 1);
      self.for_(0, limits[0], [&](auto i) {
        auto j = self.var(0);
        self.while_([&] { return j <= i; },
                    [&] {
                      const auto first = known[i], second = known[j];
                      j += 1;
                      self.if_(first + second != wanted, [&] { self.continue_(); });
                      found[1] += 1;
                      out.send(100 * first + second);
                      self.if_(first == second, [&] { self.return_(); });
                      self.break_();
                    });
      });
      out.send(-1 - found[1]);
    });

std::atomic<int> naps = 0;

int take_a_nap(int milliseconds) {
  if (milliseconds < 0) throw std::domain_error("no nap is that short");
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  return ++naps;
}

constexpr weft::external<int(int)> nap{{.name = "nap", .cpu = take_a_nap}};

constexpr auto napper =
    weft::ring_kernel<"napper">([](weft::actor self, weft::message<int> length) { self.call(nap, length); });

constexpr auto repeater =
    weft::ring_kernel<"repeater">([](weft::actor self, weft::message<int> times, weft::outbox<int> out) {
      self.for_(0, times, [&](auto i) { out.send(i); });
    });
}  // namespace

TEST_CASE("unchecked keeps the limit on sends") {
  auto ring = repeater.with(weft::unchecked).launch({.most_sends = 3});
  ring.send(0, std::vector{3, 4});
  CHECK_REFUSED(ring.stop(), "more than 3 sends", "repeater");
  CHECK(ring.statistics().replies == 3);
}

TEST_CASE("the destructor does not wait for a turn whose messages have become slow, and a call may throw") {
  if (!tests::is_run_on("cpu")) {
    CHECK_REFUSED(napper.launch({}), "external function nap", "no source");
    return;
  }
  in_each_mode([](weft::ring_mode mode) {
    naps = 0;
    auto ring = napper.launch({.mode = mode});
    ring.pause(), ring.send(0, std::vector(1023, 0)), ring.resume();
    CHECK(eventually([] { return naps == 1023; }));
    ring.pause(), ring.send(0, std::vector(1000, 50)), ring.resume();
    CHECK(eventually([] { return naps > 1023; }));
    ring = {};
    CHECK(naps < 1023 + 100);

    ring = napper.launch({.mode = mode});
    ring.send(0, -1);
    CHECK_THROWS_AS(ring.stop(), std::domain_error);
  });
}

TEST_CASE("a record of any fields goes in and out, and floats have the bits that a pipeline gives") {
  const std::vector<float> xs{0.0F, -1.5F, 0.333F, 1e-20F, 12345.678F, 3e15F};
  const std::vector<float> expected = weft::from(xs).select(curve).to_vector();
  in_each_mode([&](weft::ring_mode mode) {
    auto ring = mixer.launch({.mode = mode});
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const mixture given{i % 2 == 0,        -100, static_cast<std::uint16_t>(65'530 + i), xs[i], -0x1234'5678'9abc,
                          {'a', 'b', '\xff'}};
      ring.send(0, given);
      const mixture got = ring.receive(ample).value();
      CHECK((got.flag != given.flag && got.tiny == 100 && got.small == static_cast<std::uint16_t>(given.small + 1)));
      CHECK((got.wide == 3 * given.wide && got.letters[1] == 'b' && got.letters[2] == given.letters[given.small % 3]));
      CHECK(std::bit_cast<std::uint32_t>(got.x) == std::bit_cast<std::uint32_t>(expected[i]));
    }
  });
}

TEST_CASE("return_ ends one message from any depth, and a fault in a loop ends the ring") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<int> limits{6}, total(1);
    auto ring = splitter.launch({.actors = 2, .mode = mode, .workers = tests::is_run_on("cpu") ? 2 : 0}, limits, total);
    CHECK(limits.read()[0] == 6);
    CHECK_REFUSED(limits.write(), "cannot be written", "argument 1");
    ring.pause();
    ring.send(1, std::vector<std::uint8_t>{1, 16, 10, 14, 4, 18, 255});
    ring.stop();
    CHECK(all_replies(ring) == std::vector<std::int16_t>{-1, 1105, 1303, -3, 505, 707, 202, 1107, 1305, -3, -1});
    CHECK(total.read()[0] == 7);

    limits.write()[0] = 7;
    ring = splitter.launch({.mode = mode}, limits, total);
    ring.send(0, std::vector<std::uint8_t>{4, 10, 16, 4});
    CHECK_REFUSED(ring.stop(), "index 6 is out of bounds for a table of size 6", "actor 0 of the ring splitter");
    CHECK_REFUSED(ring.receive(), "index 6");
    CHECK((ring.receive().value() == 202 && ring.receive().value() == 505));
    CHECK_REFUSED(ring.receive(), "index 6");
    CHECK_REFUSED(splitter.launch({}, total, total), "argument 2", "splitter(in<int32_t>, inout<int32_t>)", "overlaps");
  });
}

TEST_CASE("oneTBB's threads share an event-driven round" * tests::cpu_only() * tests::large()) {
  tests::on_each_thread_count([] {
    weft::buffer<account> accounts(200);
    clerks ring = launch_clerks({.actors = 200, .mode = weft::ring_mode::event_driven}, accounts, false);
    ring.pause();
    for (int actor = 0; actor < 200; ++actor) ring.send(actor, numbers(0, 1, actor));
    ring.stop();
    int actor = 0;
    for (const account& each : accounts.read()) CHECK(each.count == actor++);
  });
}
