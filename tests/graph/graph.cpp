#include <algorithm>
#include <stdexcept>

#include "support/jobs.hpp"
#include "support/spy.hpp"

using namespace tests;

namespace {
std::size_t bytes_in_use(weft::device on = weft::default_device()) { return on.statistics().bytes_in_use; }

void fill(std::span<int> values, int first) { std::iota(values.begin(), values.end(), first); }
}  // namespace

TEST_CASE("a graph runs again with new params and no new allocation, and each run keeps its own") {
  const std::size_t size = many_rows();
  weft::param<int> first(0), factor(1), offset(0);
  weft::buffer<std::int64_t> total(2);
  weft::buffer<int> greatest(1);
  weft::graph graph;
  const int_slice a = graph.transient<int>(size), b = graph.transient<int>(size), c = graph.transient<int>(size);
  std::vector<std::int64_t> seen;
  graph.host(fill, a, first);
  graph.add(scaled(a, factor, b));
  graph.add(twice_plus.plan(weft::grid(size), b, offset));
  graph.add(rotate.plan(weft::grid(size), b, c, static_cast<int>(size)));
  graph.add("totals", quotients(7, c.slice(size - 1, 1)), weft::into(total.slice(1, 1), greatest));
  graph.host([&](std::span<const std::int64_t> sum, std::span<const int> most,
                 auto rotated) { seen.insert(seen.end(), {sum[0], sum[1], most[0], rotated[0]}); },
             total, greatest, weft::buffer_slice<const int>(c));

  offset = 1;
  graph.run().wait();
  const auto allocations = weft::default_device().statistics().allocations;
  hold start;
  first = 1, factor = 1, offset = 0;
  static_cast<void>(graph.run(weft::after(start.held)));
  first = 2, factor = 3, offset = -5;
  const weft::event last = graph.run();
  first = 99, factor = 99, offset = 99;
  start.release();
  CHECK(last.elapsed().count() > 0);
  CHECK(seen == std::vector<std::int64_t>{0, 7, 1, 5, 0, 3, 2, 6, 0, 1, 7, 15});
  CHECK(weft::default_device().statistics().allocations == allocations);
}

TEST_CASE("independent jobs run at the same time") {
  gate one, other;
  std::atomic<int> passed = 0;
  weft::graph graph;
  const int_slice shared = numbers(4), left = graph.transient<int>(4), right = graph.transient<int>(4);
  graph.add(rotate.plan(weft::grid(4), shared, left, 4));
  graph.host([&](std::span<int> /*own*/, std::span<const int> /*read*/) { one.open(), passed += other.pass() ? 1 : 0; },
             right, shared);
  graph.add(twice_plus.plan(weft::grid(4), right, 0));
  graph.host([&](std::span<int> /*own*/, std::span<const int> /*read*/) { other.open(), passed += one.pass() ? 1 : 0; },
             left, shared);
  graph.run().wait();
  CHECK(passed == 2);
}

TEST_CASE("transients get memory at the first run, and share it when their lives do not overlap") {
  const std::size_t size = many_rows(), bytes = size * sizeof(int),
                    slack = is_run_on("cpu") ? bytes / 2 : bytes / 2 + 100'000;
  const int_slice source = numbers(size), result = numbers(size);
  rotate(weft::grid(size), source, result, static_cast<int>(size));
  const std::size_t before = bytes_in_use();
  {
    weft::graph graph;
    int_slice last = source;
    for (int turn = 1; turn <= 8; ++turn) {
      const int_slice next = turn == 8 ? result : graph.transient<int>(size);
      graph.add(rotate.plan(weft::grid(size), std::exchange(last, next), next, static_cast<int>(size)));
    }
    static_cast<void>(graph.transient<int>(size));
    CHECK(bytes_in_use() == before);
    graph.run().wait();
    CHECK(result.read()[0] == 8);
    CHECK(bytes_in_use() - before >= 2 * bytes);
    CHECK(bytes_in_use() - before <= 2 * bytes + slack);
  }
  CHECK(bytes_in_use() == before);
}

TEST_CASE("element-wise jobs run as one, and their transients take no memory") {
  const std::size_t size = many_rows();
  const int_slice source = numbers(size), result = numbers(size);
  const weft::param<int> one(1);
  const auto check_on = [&](weft::device device, const auto& after_run) {
    twice_plus.on(device)(weft::grid(1), result, 0),
        rotate.on(device)(weft::grid(size), source, result, static_cast<int>(size));
    weft::graph graph(device);
    int_slice last = source;
    for (int turn = 1; turn <= 4; ++turn) {
      const int_slice next = turn == 4 ? result : graph.transient<int>(size);
      graph.add(scaled(std::exchange(last, next), one, next));
      graph.add(twice_plus.plan(weft::grid(size), next, 1));
    }
    const std::size_t before = bytes_in_use(device);
    after_run(graph);
    CHECK(bytes_in_use(device) == before);
    CHECK(says(graph.graphviz(), is_run_on("cpu") ? "block by block" : "one kernel"));
    std::vector<int> expected = values_of(source);
    for (int& each : expected) each = 46 * each + 15;
    CHECK(values_of(result) == expected);
  };
  if (is_run_on("cpu"))
    return on_each_schedule([&] { check_on(weft::default_device(), [](weft::graph& graph) { graph.run().wait(); }); });
  const watched_device watched;
  check_on(watched.device, [&](weft::graph& graph) {
    watched.driver->reset();
    graph.run().wait();
    graph.run().wait();
    CHECK(watched.driver->launches == 2);
    CHECK(watched.driver->loads == 1);
    CHECK(watched.driver->uploaded + watched.driver->downloaded == 0);
  });
}

TEST_CASE("element-wise jobs store past the cache from any place in a line, and nowhere else" * cpu_only() * large()) {
  const std::size_t size = weft::detail::cpu::streaming_bytes / sizeof(int) + 5;
  const int_slice source = numbers(size), whole = numbers(size + 32);
  const weft::param<int> one(1);
  for (const std::size_t offset : {0U, 1U, 15U}) {
    std::ranges::fill(whole.write(), -1);
    weft::graph graph;
    const int_slice between = graph.transient<int>(size);
    graph.add(scaled(source, one, between));
    graph.add(twice_plus.plan(weft::grid(size), between, 1));
    graph.add(scaled(between, one, whole.slice(offset, size)));
    graph.run().wait();
    const int* const found = whole.read().data();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < size + 32; ++i)
      wrong += found[i] != (i - offset < size ? 5 * static_cast<int>(i - offset) + 1 : -1) ? 1U : 0U;
    CHECK(wrong == 0);
  }
}

TEST_CASE("a job that could never run is refused, and the graph stays as it was") {
  weft::graph graph, other;
  const int_slice unwritten = graph.transient<int>(4), values = numbers(4);
  const weft::param<int> one(1);
  CHECK_REFUSED(graph.add("early", twice_plus.plan(weft::grid(4), unwritten, 0)), "early", "transient 1",
                "no job before it writes");
  CHECK_REFUSED(graph.add(scaled(unwritten, one, values)), "no job before it writes");
  CHECK_REFUSED(graph.host([](std::span<const int> /*values*/) {}, unwritten), "no job before it writes");
  CHECK_REFUSED(other.add(scaled(values, one, unwritten)), "another graph");
  CHECK_REFUSED(graph.add(scaled(values.slice(0, 3), one, values.slice(1, 3))), "overlaps");
  CHECK_REFUSED(graph.add(quotients(1, values)), "would be lost");
  CHECK_REFUSED(graph.add(odd_ones(values, unwritten), weft::into(weft::buffer<std::size_t>())), "empty");
  CHECK_REFUSED(graph.transient<int>(-1), "negative");
  CHECK_REFUSED(graph.transient<int>(SIZE_MAX), "out of memory");
  CHECK_REFUSED(unwritten.read(), "only by the jobs of its graph");
  CHECK_REFUSED(scaled(values, one, unwritten).run(), "only by the jobs of its graph");
  CHECK_REFUSED(weft::queue().copy(unwritten, values).wait(), "only by the jobs of its graph");
  graph.run().wait();
  CHECK(graph.graphviz() == "digraph weft {\n  node [shape=box];\n}\n");
  CHECK(values_of(values) == values_of(numbers(4)));
  graph.add(scaled(values.slice(0, 2), one, unwritten.slice(0, 2)));
  CHECK_REFUSED(graph.add(scaled(unwritten.slice(2, 2), one, values.slice(0, 2))), "no job before it writes");
}

TEST_CASE("a failure reaches wait, stops the jobs that follow from it, and leaves the graph usable") {
  const int_slice kept = numbers(4), unrelated = numbers(4), rotated = numbers(4);
  weft::param<int> throws(1), size(4);
  weft::graph graph;
  const int_slice a = graph.transient<int>(4);
  graph.add(twice_plus.plan(weft::grid(4), unrelated, 0));
  graph.host([](std::span<int> values, int must) { must != 0 ? throw std::out_of_range("mine") : fill(values, 5); }, a,
             throws);
  graph.add(rotate.plan(weft::grid(4), a, rotated, size));
  graph.add(rotate.plan(weft::grid(4), rotated, kept, 4));
  CHECK_THROWS_WITH_AS(graph.run().wait(), "mine", std::out_of_range);
  CHECK(values_of(unrelated) == std::vector{0, 2, 4, 6});
  throws = 0, size = 5;
  CHECK_REFUSED(graph.run().wait(), "index 4", "rotate");
  CHECK(values_of(kept) == std::vector{0, 1, 2, 3});
  size = 4;
  graph.run().wait();
  CHECK(values_of(kept) == std::vector{7, 8, 5, 6});

  weft::buffer<std::int64_t> total(1);
  graph.add(quotients(1, int_slice()), weft::into(total, kept));
  CHECK_REFUSED(graph.run().wait(), "no value");
}

TEST_CASE("of several failures in a run the first is thrown, and none reaches the next run") {
  const int_slice one = numbers(1), other = numbers(1);
  weft::param<bool> throws(true);
  weft::graph graph;
  for (const auto& [array, name] : {std::pair{one, "first"}, std::pair{other, "second"}})
    graph.host(
        [said = name](std::span<int> values, bool must) { values[0] = must ? throw std::out_of_range(said) : 7; },
        array, throws);
  CHECK_THROWS_WITH_AS(graph.run().wait(), "first", std::out_of_range);
  throws = false;
  graph.run().wait();
  CHECK(other.read()[0] == 7);
}

TEST_CASE("a host job may lend its range to a thread that calls weft") {
  std::vector<int> values{1, 2};
  weft::graph graph;
  graph.host([](std::span<int> own) { std::jthread([=] { twice_plus(weft::grid(2), own, 0); }).join(); }, values);
  graph.run().wait();
  CHECK(values == std::vector{2, 4});
}

TEST_CASE("pipelines whose arrays are too large for their device still stream in a graph" * drivers_only() * large()) {
  const watched_device watched;
  const int_slice values = numbers(100'000);
  const weft::param<int> factor(2);
  watched.device.limit_memory(300'000);
  weft::graph graph(watched.device);
  for (int turn = 0; turn < 2; ++turn) graph.add(scaled(values, factor, values));
  graph.run().wait();
  CHECK(values.read().back() == 7 * 99'999);
}

TEST_CASE("a graph is printed with its names, its devices and only the edges that no others imply") {
  weft::graph graph(weft::device("cpu"));
  const int_slice a = graph.transient<int>(4), b = graph.transient<int>(4);
  graph.host("load \"a\"", fill, a, weft::param<int>());
  graph.add(scaled(a, weft::param<int>(), b));
  graph.add(twice_plus.plan(weft::grid(4), b, 0));
  graph.add("turn", rotate.plan(weft::grid(4), b, a, 4));
  CHECK(graph.graphviz() == R"(digraph weft {
  node [shape=box];
  job0 [label="load \"a\"\nhost"];
  subgraph cluster_1 {
    label="block by block";
    job1 [label="map\ncpu"];
    job2 [label="twice_plus\ncpu"];
  }
  job3 [label="turn\ncpu"];
  job0 -> job1;
  job1 -> job2;
  job2 -> job3;
}
)");
}
