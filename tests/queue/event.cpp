#include <atomic>
#include <coroutine>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "support/jobs.hpp"

using namespace tests;

namespace {
struct detached {
  struct promise_type {
    static detached get_return_object() { return {}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }
  };
};

/// Its queue is destroyed in the thread that resumed it.
detached awaiting(weft::event start, std::string* said, gate* end) {
  {
    weft::queue queue;
    const int_slice values = numbers(4, 1);
    co_await weft::event();
    co_await queue.submit(twice_plus.plan(weft::grid(4), values, 0), weft::after(start));
    *said = std::to_string(std::get<0>(co_await queue.submit(quotients(24, values))));
    static_cast<void>(queue.submit(twice_plus.plan(weft::grid(4), values, 0)));
    *said += " " + std::to_string(values.read()[3]);
    try {
      static_cast<void>(co_await queue.submit(quotients(1, numbers(1))));
    } catch (const weft::error& failure) {
      *said += failure.what();
    }
  }
  end->open();
}
}  // namespace

TEST_CASE("an event that stands for nothing is done") {
  const weft::event none;
  int calls = 0;
  none.on_start([&] { ++calls; });
  none.on_complete([&] { ++calls; });
  none.wait();
  CHECK(none.is_done());
  CHECK(calls == 2);
  CHECK(none.elapsed().count() == 0);
  CHECK_REFUSED(weft::value_event<int>().get(), "no value");
}

TEST_CASE("submit returns before the work runs, and callbacks come in order before wait returns") {
  const int_slice values = numbers(100);
  weft::queue queue;
  hold start;
  const weft::event done = queue.submit(twice_plus.plan(weft::grid(100), values, 1), weft::after(start.held));
  std::string calls;
  done.on_complete([&] { calls += "c" + std::to_string(values.read()[10]); });
  done.on_start([&] { calls += "a"; });
  done.on_start([&, only_moved = std::make_unique<char>('b')]() mutable { calls += (*only_moved)++; });
  done.on_complete([&] { done.wait(), calls += done.elapsed().count() > 0 ? "d" : "untimed"; });
  CHECK(!done.is_done());
  start.release();
  done.wait();
  CHECK(done.is_done());
  CHECK(calls == "abc21d");
  done.on_start([&] { calls += "e"; });
  done.on_complete([&] { calls += "f"; });
  CHECK(calls == "abc21def");
}

TEST_CASE("a callback may wait for later work, and what it throws reaches whoever waits") {
  const int_slice values = numbers(8);
  weft::queue queue;
  hold start;
  const weft::event first = queue.submit(twice_plus.plan(weft::grid(8), values, 0), weft::after(start.held));
  const weft::event second = queue.submit(twice_plus.plan(weft::grid(8), values, 0));
  const weft::event selfish = queue.submit(twice_plus.plan(weft::grid(8), numbers(8), 0), weft::after(start.held));
  bool went_on = false;
  first.on_complete([&] { second.wait(), throw std::logic_error("mine"); });
  first.on_complete([&] { went_on = true; });
  selfish.on_start([&] { selfish.wait(); });
  start.release();
  while (!first.is_done()) std::this_thread::yield();
  queue.submit(twice_plus.plan(weft::grid(1), values, 0), weft::after(first)).wait();
  CHECK_THROWS_WITH_AS(first.wait(), "mine", std::logic_error);
  CHECK(went_on);
  CHECK(values.read()[1] == 4);
  CHECK_REFUSED(selfish.wait(), "cannot wait for itself");
}

TEST_CASE("the time of an event is that of its own work") {
  const std::size_t size = many_rows();
  const int_slice values = numbers(size);
  weft::queue queue;
  queue.submit(twice_plus.plan(weft::grid(size), values, 0)).wait();
  hold start;
  const weft::event timed = queue.submit(twice_plus.plan(weft::grid(size), values, 0), weft::after(start.held));
  const auto released = std::chrono::steady_clock::now();
  start.release();
  CHECK(timed.elapsed().count() > 0);
  CHECK(timed.elapsed() <= std::chrono::steady_clock::now() - released);
}

TEST_CASE("a coroutine awaits events, their values and their faults") {
  std::string said;
  gate end;
  hold start;
  awaiting(start.held, &said, &end);
  CHECK(said.empty());
  start.release();
  REQUIRE(end.pass());
  CHECK(said.starts_with("25 16weft: integer division by zero"));
}

TEST_CASE("a trace has each piece of work once, under its name") {
  const int_slice values = numbers(8);
  twice_plus(weft::grid(8), values, 0);
  const weft::trace trace;
  weft::queue queue;
  weft::graph graph;
  graph.host("say \"hi\"\\\n", [] {});
  graph.run().wait();
  CHECK_REFUSED(queue.submit(quotients(1, values)).wait(), "zero");
  queue.write(std::vector<int>(8), values).wait();
  twice_plus(weft::grid(8), values, 0);

  const std::string json = trace.json();
  std::vector<std::string> lines;
  std::istringstream text(json);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  REQUIRE(lines.size() == 7);
  CHECK(says(lines[2], R"("name":"say \"hi\"\\\n","cat":"host")"));
  CHECK(says(lines[3], R"("name":"aggregate","cat":")" + weft::default_device().name()));
  CHECK(says(lines[3], R"("failed":true)"));
  CHECK(says(lines[4], R"("name":"write of 32 bytes")"));
  CHECK(says(lines[4], "device_ns") == !is_run_on("cpu"));
  CHECK(says(lines[5], R"("name":"twice_plus")"));

  const auto path = std::filesystem::temp_directory_path() / ("weft_trace_" + std::to_string(getpid()));
  trace.write(path);
  CHECK((std::ostringstream() << std::ifstream(path).rdbuf()).str() == json);
  CHECK_REFUSED(trace.write(path / "inside"), "could not write", "inside");
  std::filesystem::remove(path);
}
