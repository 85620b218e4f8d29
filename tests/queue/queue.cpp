#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "support/jobs.hpp"
#include "support/spy.hpp"

using namespace tests;

TEST_CASE("work on the same arrays runs in the order of submission, across queues, with no after") {
  constexpr int size = 67, turns = 300;
  const int_slice even = numbers(size), odd = numbers(size);
  std::vector<int> first_half(size), second_half(size), expected = values_of(even);
  weft::queue one, other;
  hold start;
  static_cast<void>(one.submit(rotate.plan(weft::grid(size), even, odd, size), weft::after(start.held)));
  for (int turn = 1; turn < turns; ++turn)
    static_cast<void>(
        (turn % 3 == 0 ? one : other)
            .submit(rotate.plan(weft::grid(size), turn % 2 == 0 ? even : odd, turn % 2 == 0 ? odd : even, size)));
  one.read(even, first_half);
  static_cast<void>(other.submit(rotate.plan(weft::grid(size), first_half, second_half, size)));
  static_cast<void>(one.submit(twice_plus.plan(weft::grid(size - 1), std::span(second_half).subspan(1), 0)));
  one.write(second_half, odd);
  start.release();

  std::rotate(expected.begin(), expected.begin() + turns % size, expected.end());
  CHECK(values_of(even) == expected);
  std::rotate(expected.begin(), expected.begin() + 1, expected.end());
  for (int& each : std::span(expected).subspan(1)) each *= 2;
  CHECK(values_of(odd) == expected);
}

TEST_CASE("a direct call waits for the queued work that is in its way") {
  weft::buffer<int> values{1, 2, 3}, copied(3);
  const int_slice all = values.slice(0, 3);
  weft::queue queue;
  const auto behind_a_delay = [&](auto plan) {
    weft::event done = queue.submit(std::move(plan), weft::after(queue.write(std::vector<int>(1), numbers(1))));
    done.on_start([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
    return done;
  };
  behind_a_delay(twice_plus.plan(weft::grid(3), values, 0));
  CHECK(std::get<1>(quotients(1, all).run()) == 6);
  behind_a_delay(twice_plus.plan(weft::grid(3), values, 0));
  CHECK(weft::buffer<int>(values).read()[2] == 12);
  behind_a_delay(rotate.plan(weft::grid(3), values, copied, 3));
  values.write()[1] = 0;
  CHECK(copied.read()[0] == 8);
  behind_a_delay(rotate.plan(weft::grid(3), values, copied, 3));
  twice_plus(weft::grid(3), values, 1);
  CHECK(copied.read()[0] == 0);
}

TEST_CASE("a fault fails what depends on it with the same cause, and that does not run") {
  for (const bool piles_up : {true, false}) {
    const int_slice source = numbers(8), spoiled = numbers(8), kept = numbers(8, 100), follower = numbers(8),
                    other = numbers(8);
    weft::queue queue;
    hold start;
    if (!piles_up) start.release();
    const weft::event sound = queue.submit(twice_plus.plan(weft::grid(8), source, 0), weft::after(start.held));
    const weft::event faulty = queue.submit(rotate.plan(weft::grid(8), source, spoiled, 9));
    while (!piles_up && !faulty.is_done()) std::this_thread::yield();
    const weft::event reader = queue.submit(rotate.plan(weft::grid(8), spoiled, kept, 8));
    const weft::event ordered = queue.submit(twice_plus.plan(weft::grid(8), follower, 1), weft::after(sound, reader));
    const weft::event overwriter = queue.submit(rotate.plan(weft::grid(8), other, source, 8));
    start.release();

    sound.wait();
    overwriter.wait();
    for (const weft::event& each : {ordered, reader, faulty, faulty})
      CHECK_REFUSED(each.wait(), "index 8", "thread (7, 0, 0)", "rotate");
    queue.wait();
    CHECK(values_of(kept) == values_of(numbers(8, 100)));
    CHECK(values_of(follower) == values_of(numbers(8)));
    CHECK(source.read()[0] == 1);

    // Once it has been thrown, only a stated dependence passes it on.
    queue.submit(rotate.plan(weft::grid(8), spoiled, kept, 8)).wait();
    CHECK_REFUSED(queue.submit(rotate.plan(weft::grid(8), other, kept, 8), weft::after(std::vector{faulty})).wait(),
                  "index 8");
  }
}

TEST_CASE("a fault that nobody waited for is thrown once, by the queue or by the buffer") {
  const int_slice values = numbers(8);
  {
    weft::queue queue;
    static_cast<void>(queue.submit(twice_plus.plan(weft::grid(9), values, 0)));
    CHECK_REFUSED(queue.wait(), "twice_plus");
    queue.wait();
    static_cast<void>(queue.submit(twice_plus.plan(weft::grid(10), values, 0)));
  }
  CHECK_REFUSED(values.read(), "twice_plus");
  CHECK(values.read().size() == 8);
}

TEST_CASE("what follows a known failure does not depend on what has ended, and is never lost in silence") {
  for (const bool has_ended : {true, false}) {
    const int_slice spoiled = numbers(4), skipped = numbers(4), later = numbers(4);
    weft::queue queue;
    hold start;
    const weft::event faulty = queue.submit(twice_plus.plan(weft::grid(5), spoiled, 0));
    const weft::event reader = queue.submit(rotate.plan(weft::grid(4), spoiled, skipped, 4), weft::after(start.held));
    CHECK_REFUSED(faulty.wait(), "twice_plus");
    if (has_ended) start.release();
    while (has_ended && !reader.is_done()) std::this_thread::yield();
    static_cast<void>(queue.submit(rotate.plan(weft::grid(4), skipped, later, 4)));
    start.release();
    CHECK(later.read()[0] == 1);
    static_cast<void>(queue.submit(rotate.plan(weft::grid(4), later, skipped, 4), weft::after(faulty)));
    CHECK_REFUSED(queue.wait(), "twice_plus");
  }
}

TEST_CASE("callbacks may submit to their queue and wait for it, even while it is being destroyed") {
  const int_slice first = numbers(1, 1), second = numbers(1, 1);
  hold start;
  {
    weft::queue queue;
    for (const int_slice& values : {first, second})
      queue.submit(twice_plus.plan(weft::grid(1), values, 0), weft::after(start.held)).on_complete([&queue, values] {
        static_cast<void>(queue.submit(twice_plus.plan(weft::grid(1), values, 0)));
        queue.wait();
        for (int turn = 0; turn < 20; ++turn)
          static_cast<void>(queue.submit(twice_plus.plan(weft::grid(1), values, 0)));
      });
    start.release();
  }
  CHECK(first.read()[0] == 1 << 22);
  CHECK(second.read()[0] == 1 << 22);
}

TEST_CASE("a launch that is refused in a chain leaves those before it done") {
  const int_slice values = numbers(4096);
  weft::queue queue;
  hold start;
  const weft::event before = queue.submit(twice_plus.plan(weft::grid(4096), values, 1), weft::after(start.held));
  const weft::event refused = queue.submit(twice_plus.plan(weft::grid(4096).group(4096), values, 0));
  const weft::event later = queue.submit(twice_plus.plan(weft::grid(4096), values, 0));
  start.release();
  before.wait();
  CHECK_REFUSED(later.wait(), "over the limit");
  CHECK_REFUSED(refused.wait(), "over the limit");
  CHECK(values.read()[2] == 5);
}

TEST_CASE("a plan reads a param at each run, and a queue when it is given the plan") {
  const int_slice values = numbers(3), products = numbers(3);
  weft::param<int> number(1);
  const auto kernel = twice_plus.plan(weft::grid(3), values, number);
  const auto pipeline = scaled(values, number, products);
  number = 2;
  kernel.run();
  CHECK(pipeline.run() == 3);
  CHECK(values_of(products) == std::vector{4, 9, 14});

  weft::queue queue;
  hold start;
  number = 3;
  static_cast<void>(queue.submit(kernel, weft::after(start.held)));
  number = 10;
  const auto rows = queue.submit(pipeline);
  number = 0;
  start.release();
  CHECK(rows.get() == 3);
  CHECK(values_of(products) == std::vector{70, 111, 152});
  CHECK(number.get() == 0);
  CHECK_REFUSED(twice_plus(weft::grid(3), values, weft::param<short>()), "param<int16_t>", "twice_plus");
}

TEST_CASE("queued copies move just their elements, wherever the two sides are") {
  for (const weft::device target : {weft::default_device(), weft::device("cpu")})
    for (const unsigned on_device : {0U, 1U, 2U, 3U}) {
      const int_slice from = numbers(100), to = numbers(100, 1000);
      if ((on_device & 1) != 0)
        rotate(weft::grid(100), numbers(100, -1), from, 100), twice_plus(weft::grid(1), from.slice(99, 1), 101);
      if ((on_device & 2) != 0) twice_plus(weft::grid(1), to, -1000);
      std::vector<int> expected = values_of(numbers(100, 1000)), seen(3);
      weft::queue queue(target);
      queue.copy(from.slice(97, 3), to.slice(1, 3));
      queue.write(std::vector{-1, -2}, to.slice(98, 2));
      queue.copy(to.slice(0, 2), to.slice(50, 2));
      queue.read(to.slice(49, 3), seen).wait();
      expected[1] = 97, expected[2] = 98, expected[3] = 99, expected[50] = 1000, expected[51] = 97, expected[98] = -1,
      expected[99] = -2;
      CHECK(seen == std::vector{1049, 1000, 97});
      CHECK(values_of(to) == expected);
    }

  const int_slice values = numbers(8);
  weft::queue queue;
  CHECK_REFUSED(queue.write(std::vector<int>(9), values), "9 elements", "room for 8");
  CHECK_REFUSED(queue.copy(values.slice(0, 4), values.slice(3, 4)), "overlap");
  queue.copy(values.slice(8, 0), weft::buffer<int>()).wait();
}

TEST_CASE("a device is waited for once for a chain, and a read moves only its part" * drivers_only()) {
  const watched_device watched;
  const int_slice even = numbers(64), odd = numbers(64);
  weft::queue queue(watched.device);
  queue.write(values_of(even), odd).wait();
  queue.copy(odd, even).wait();
  watched.driver->reset();
  hold start;
  std::vector<weft::event> all;
  all.reserve(20);
  for (int turn = 0; turn < 20; ++turn)
    all.push_back(queue.submit(rotate.plan(weft::grid(64), turn % 2 == 0 ? even : odd, turn % 2 == 0 ? odd : even, 64),
                               weft::after(start.held)));
  start.release();
  for (const weft::event& each : all) CHECK(each.elapsed().count() > 0);
  CHECK(watched.driver->launches == 20);
  CHECK(watched.driver->waits == 1);

  watched.driver->reset();
  std::vector<int> one(1);
  queue.read(even.slice(5, 1), one).wait();
  CHECK(one[0] == 25);
  CHECK(watched.driver->downloaded == sizeof(int));
}

TEST_CASE("launches that are submitted while a chain is handed over join it" * drivers_only()) {
  const watched_device watched;
  const int_slice values = numbers(64);
  twice_plus.on(watched.device)(weft::grid(64), values, 0);
  watched.driver->reset();
  weft::queue queue(watched.device);
  const auto submit = [&](unsigned threads) { return queue.submit(twice_plus.plan(weft::grid(threads), values, 0)); };
  hold start;
  weft::event sound, faulty, lost;
  const weft::event first = queue.submit(twice_plus.plan(weft::grid(64), values, 0), weft::after(start.held));
  static_cast<void>(submit(64));
  first.on_start([&] { sound = submit(64), faulty = submit(65), lost = submit(1); });
  start.release();
  first.wait();
  sound.wait();
  CHECK_REFUSED(lost.wait(), "index 64");
  CHECK_REFUSED(faulty.wait(), "index 64");
  CHECK(watched.driver->launches == 5);
}

TEST_CASE("a chain is not asked for faults that its sizes rule out" * drivers_only()) {
  const watched_device watched;
  const int_slice values = numbers(64);
  weft::queue queue(watched.device);
  const auto run_chain = [&](unsigned threads) {
    watched.driver->reset();
    hold start;
    for (int turn = 0; turn < 3; ++turn)
      static_cast<void>(queue.submit(twice_plus.plan(weft::grid(threads), values, 1), weft::after(start.held)));
    start.release();
    queue.wait();
  };
  run_chain(63);
  run_chain(64);
  CHECK(watched.driver->downloaded == 0);
  CHECK(values.read()[62] == 64 * 62 + 63);
  CHECK(values.read()[63] == 8 * 63 + 7);
  CHECK_REFUSED(run_chain(65), "index 64", "thread (64, 0, 0)");
}

TEST_CASE("an event does not keep its work's buffers") {
  const auto bytes_in_use = [] { return weft::device("cpu").statistics().bytes_in_use; };
  const std::size_t before = bytes_in_use();
  weft::queue queue;
  const weft::event kernel = queue.submit(twice_plus.plan(weft::grid(8), numbers(8), 0));
  const weft::event pipeline = queue.submit(odd_ones(numbers(8), numbers(8)));
  queue.wait();
  CHECK(bytes_in_use() == before);
}

TEST_CASE("a queue that is moved from, assigned to or destroyed has waited") {
  std::vector<int> values{1};
  weft::queue first;
  static_cast<void>(first.submit(twice_plus.plan(weft::grid(1), values, 0)));
  weft::queue second = std::move(first);
  second = weft::queue();
  CHECK(values[0] == 2);
}

TEST_CASE("a forked child has queues of its own, and does not hang on its parent's work" * cpu_only() * large()) {
  const int_slice values = numbers(2);
  weft::queue queue;
  hold start;
  const weft::event pending = queue.submit(twice_plus.plan(weft::grid(2), values, 0), weft::after(start.held));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool is_refused = unless_refused([&] { pending.wait(); }, {"before a fork"}).empty();
    queue.submit(twice_plus.plan(weft::grid(2), values, 1)).wait();
    std::_Exit(is_refused && values.read()[1] == 3 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
