// What actors send to each other, to other rings and to topics.
#include <algorithm>
#include <thread>

#include "support/actors.hpp"

using namespace ring_tests;

TEST_CASE("actors send to each other, and stop waits for all that follows") {
  in_each_mode([](weft::ring_mode mode) {
    auto ring = launch_relays({.actors = 7, .mode = mode, .workers = tests::is_run_on("cpu") ? 3 : 0});
    const int hops = scaled(500);
    ring.send(2, {hops, 3, 1});
    CHECK(ring.receive(ample).value() == (2 + 3 * hops) % 7);
    ring.send(6, {3, 0, 1});  // to itself
    CHECK(ring.receive(ample).value() == 6);
    ring.send(0, {5, 1, 3});
    ring.stop();
    CHECK(all_replies(ring) == std::vector(243, 5 / 3));
  });
}

TEST_CASE("an actor waits for room in another's inbox") {
  in_each_mode([](weft::ring_mode mode) {
    auto ring =
        launch_relays({.actors = 4, .capacity = 2, .mode = mode, .workers = tests::is_run_on("cpu") ? 2 : 0}, false);
    ring.send(0, {3, 1, 3}), ring.send(0, {3, 1, 3});
    for (int i = 0; i < 20; ++i) CHECK(ring.receive(ample).value() == 1);
    ring.stop();
    CHECK(all_replies(ring).size() == 2 * 27 - 20);
  });
}

TEST_CASE("actors that wait for each other in a cycle are an error") {
  in_each_mode([](weft::ring_mode mode) {
    for (const int actors : {1, 2, 11}) {
      auto ring =
          launch_relays({.actors = actors, .capacity = 2, .mode = mode, .workers = tests::is_run_on("cpu") ? 2 : 0});
      ring.send(0, {1'000'000, 1, 3});
      CHECK_REFUSED(ring.receive(ample), "deadlock", actors > 8 ? "of relay and 3 more" : "actor 0 of relay",
                    "capacity");
    }
    auto ring = launch_relays({.actors = 2, .capacity = 2, .mode = mode});
    ring.pause();
    ring.send(0, {1'000'000, 1, 3});
    CHECK_REFUSED(ring.stop(), "deadlock");

    // Nobody waits where messages are dropped.
    ring = launch_relays({.actors = 2, .capacity = 2, .policy = weft::when_full::drop_newest, .mode = mode});
    ring.send(0, {10, 1, 3});
    ring.stop();
    CHECK(ring.statistics().dropped > 0);
  });
}

TEST_CASE("a busy actor does not hide the deadlock of others" * tests::large()) {
  in_each_mode([](weft::ring_mode mode) {
    auto ring = launch_relays({.actors = 2, .capacity = 2, .mode = mode});
    ring.send(0, {INT32_MAX, 0, 1});
    ring.send(1, {INT32_MAX, 0, 3});
    CHECK_REFUSED(ring.receive(ample), "deadlock", "actor 1 of relay");
  });
}

TEST_CASE("actors send to those of another ring") {
  in_each_mode([](weft::ring_mode mode) {
    const int count = scaled(400);
    weft::buffer<account> accounts(6);
    clerks last = launch_clerks({.actors = 3, .capacity = 4}, accounts, true);
    auto first = launch_forwarders(
        {.actors = 2, .mode = last.options().mode == mode ? weft::ring_mode::automatic : weft::ring_mode::event_driven},
        last, {});
    first.send(0, numbers(2, 1, count)), first.send(1, numbers(1, 1, count));
    first.stop();  // though nobody receives from the last
    last.stop();
    CHECK(all_replies(last).size() == 2 * count);
    for (const std::size_t own : {2U * 2 + 0, 1U * 2 + 1})
      CHECK((accounts.read()[own].count == count && accounts.read()[own].out_of_order == 0));

    first = launch_forwarders({.mode = mode}, last, {});
    first.send(0, {0, 1});
    CHECK_REFUSED(first.stop(), "actor 0 of forwarder", "clerk has stopped");
    first = launch_forwarders({.mode = mode}, last, {});
    last = {};
    first.send(0, {99, 1});
    CHECK_REFUSED(first.stop(), "actor 0 of forwarder", "clerk has no actor 3");
  });
}

TEST_CASE("a topic gives each message to every subscriber") {
  in_each_mode([](weft::ring_mode mode) {
    const int count = scaled(300);
    const weft::topic<numbered> news;
    CHECK(news.publish({0, 99}));  // to nobody
    weft::buffer<account> near(3), far(1);
    clerks one = launch_clerks({.actors = 3, .capacity = 3, .mode = mode}, near, false);
    clerks other = launch_clerks({.capacity = 50}, far, false);
    one.subscribe(0, news), one.subscribe(2, news), one.subscribe(2, news), other.subscribe(0, news);
    auto source = launch_forwarders({}, one, news);
    source.send(0, numbers(-1, 1, count));
    source.stop();
    one.unsubscribe(0, news);
    CHECK(news.publish(numbers(0, count + 1, count + 10)));
    other.stop();
    CHECK(news.publish({0, count + 11}));
    one.stop();
    CHECK((near.read()[0].count == count && near.read()[1].count == 0 && near.read()[2].count == count + 11));
    CHECK((far.read()[0].count == count + 10 && near.read()[2].out_of_order + far.read()[0].out_of_order == 0));
    CHECK_REFUSED(one.subscribe(1, news), "has stopped");

    one = launch_clerks({.capacity = 1, .policy = weft::when_full::reject, .mode = mode}, far, false);
    CHECK_REFUSED(one.subscribe(1, news), "no actor 1");
    one.subscribe(0, news), one.pause();
    CHECK(news.publish({0, 1}));
    CHECK_FALSE(news.publish({0, 2}));
  });
}

TEST_CASE("what a stopping ring leaves with another causes no deadlock there") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    clerks last = launch_clerks({.mode = weft::ring_mode::event_driven}, accounts, false);
    const weft::topic<numbered> onwards;
    // Each message goes twice round this one, and then to the last.
    auto middle = launch_forwarders({.capacity = 4, .mode = mode}, last, onwards),
         first = launch_forwarders({}, last, onwards);
    middle.subscribe(0, onwards), middle.pause();
    first.send(0, numbers(-3, 1, 10));
    first.stop();
    CHECK(middle.depth(0) == 10);
    middle.stop(), last.stop();
    CHECK((accounts.read()[0].count == 10 && accounts.read()[0].out_of_order == 0));
  });
}

TEST_CASE("a cycle through two rings is an error") {
  in_each_mode([](weft::ring_mode mode) {
    weft::buffer<account> accounts(1);
    const clerks unused = launch_clerks({.mode = weft::ring_mode::event_driven}, accounts, false);
    const weft::topic<numbered> there, back;
    auto a = launch_forwarders({.capacity = 2, .mode = mode}, unused, there),
         b = launch_forwarders({.capacity = 2}, unused, back);
    b.subscribe(0, there), a.subscribe(0, back);
    // These go round for ever. Either ring may find the cycle, and the other then passes over it.
    const auto is_deadlock = [](weft::ring<numbered>& ring) {
      return tests::unless_refused([&] { ring.send(0, {INT32_MIN, 1}); },
                                   {"deadlock", "actor 0 of forwarder, actor 0 of forwarder"})
          .empty();
    };
    CHECK(eventually([&] { return is_deadlock(a) || is_deadlock(b); }));
  });
}
