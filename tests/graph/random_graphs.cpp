// Seeded random jobs give what the same jobs give one by one on the CPU: in a graph, in a queue, and from many threads
// while allocations fail.
#include <atomic>
#include <functional>
#include <random>
#include <thread>

#include "support/jobs.hpp"

using namespace tests;

namespace {
constexpr std::size_t kept_arrays = 3, all_arrays = 8;

struct sink {
  std::function<void(const weft::plan<void>&)> kernel;
  std::function<void(const weft::plan<std::size_t>&)> pipeline;
  std::function<void(const int_slice&, const int_slice&)> host;
};

void reversed(std::span<const int> from, std::span<int> to) { std::reverse_copy(from.begin(), from.end(), to.begin()); }

/// Each array has `size` + 64 elements. Those past `kept_arrays` are written whole before they are read.
void emit(unsigned seed, std::size_t size, const std::vector<int_slice>& arrays, const sink& to) {
  std::mt19937 random(seed);
  const weft::param<int> factor(3);
  std::vector<bool> is_set(all_arrays);
  std::fill_n(is_set.begin(), kept_arrays, true);
  for (int jobs = 0; jobs < 14;) {
    const std::size_t a = random() % all_arrays, b = random() % all_arrays, c = random() % all_arrays,
                      kind = random() % 8;
    const bool is_part = random() % 5 == 0 && is_set[c];
    if (!is_set[a] || !is_set[b] || (a == c && (kind >= 5 || is_part)) || (b == c && is_part) ||
        (!is_set[c] && (kind < 2 || kind == 6)))
      continue;
    const auto pick = [&](std::size_t which) {
      constexpr std::size_t offsets[] = {0, 1, 32, 64};
      return is_part ? arrays[which].slice(offsets[random() % 4], size) : arrays[which];
    };
    const int_slice x = pick(a), y = pick(b), z = pick(c);
    const weft::grid threads(z.size());
    if (kind == 0) to.kernel(twice_plus.plan(threads, z, jobs));
    else if (kind == 1) to.kernel(mark_odd.plan(threads, x, y, z));
    else if (kind < 5) to.pipeline(scaled(x, factor, z));
    else if (kind == 5) to.kernel(rotate.plan(threads, x, z, static_cast<int>(z.size())));
    else if (kind == 6) to.pipeline(odd_ones(x, z));
    else to.host(x, z);
    is_set[c] = true, ++jobs;
  }
}

std::vector<int_slice> new_arrays(std::size_t size, std::size_t count = all_arrays) {
  std::vector<int_slice> all;
  while (all.size() < count) all.push_back(numbers(size + 64, static_cast<int>(1000 * all.size())));
  return all;
}

using outcome = std::vector<std::vector<int>>;

outcome outcome_of(const std::vector<int_slice>& arrays) {
  return {values_of(arrays[0]), values_of(arrays[1]), values_of(arrays[2])};
}

/// Each of these three runs the jobs twice.
outcome one_by_one(unsigned seed, std::size_t size) {
  const std::vector<int_slice> arrays = new_arrays(size);
  weft::queue queue(weft::device("cpu"));
  const auto now = [&](const auto& plan) { queue.submit(plan).wait(); };
  for (int run = 0; run < 2; ++run)
    emit(seed, size, arrays,
         {now, now, [](const int_slice& from, const int_slice& to) { reversed(from.read(), to.write()); }});
  return outcome_of(arrays);
}

outcome queued(unsigned seed, std::size_t size) {
  const std::vector<int_slice> arrays = new_arrays(size);
  weft::queue queue;
  const auto later = [&](const auto& plan) { static_cast<void>(queue.submit(plan)); };
  const auto directly = [](const int_slice& from, const int_slice& to) { reversed(from.read(), to.write()); };
  for (int run = 0; run < 2; ++run) emit(seed, size, arrays, {later, later, directly});
  queue.wait();
  return outcome_of(arrays);
}

outcome as_graph(unsigned seed, std::size_t size) {
  std::vector<int_slice> arrays = new_arrays(size, kept_arrays);
  weft::graph graph;
  while (arrays.size() < all_arrays) arrays.push_back(graph.transient<int>(size + 64));
  const auto add = [&](const auto& plan) { graph.add(plan); };
  emit(seed, size, arrays,
       {add, add, [&](const int_slice& from, const int_slice& to) { graph.host(reversed, from, to); }});
  graph.run(weft::after(graph.run())).wait();
  return outcome_of(arrays);
}
}  // namespace

TEST_CASE("random jobs give the same in a graph and in a queue as one by one") {
  // Each fused kernel is a build of its own.
  const unsigned seeds = is_run_on("cpu") ? 120 : is_oclgrind() ? 2 : 6;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    INFO("seed ", seed);
    const std::size_t size = seed % 2 == 0 || is_oclgrind() ? 37 : is_run_on("cpu") ? 40'001 : 9'001;
    const outcome expected = one_by_one(seed, size);
    CHECK(as_graph(seed, size) == expected);
    CHECK(queued(seed, size) == expected);
  }
}

TEST_CASE("many threads use queues, graphs and the pool while allocations fail, and nothing leaks" * large()) {
  constexpr unsigned seeds = 3, threads = 4;
  constexpr std::size_t size = 1'000;
  const weft::device device = weft::default_device();
  std::vector<outcome> expected;
  for (unsigned seed = 0; seed < seeds; ++seed) expected.push_back(as_graph(seed, size)), queued(seed, size);
  const std::size_t before = device.statistics().bytes_in_use;

  std::atomic<int> right = 0, wrong = 0, refused = 0;
  const int_slice common = numbers(1);
  weft::queue shared_queue;
  weft::graph shared_graph;
  int graph_runs = 0;
  shared_graph.host([&] { ++graph_runs; });
  std::atomic<int> rounds = 0;
  const int enough = is_simulated() ? 8 : 60;
  {
    std::vector<std::jthread> all;
    for (unsigned thread = 0; thread < threads; ++thread)
      all.emplace_back([&, thread] {
        for (unsigned turn = thread; wrong == 0 && (right < enough || refused < enough); ++turn, ++rounds) {
          // Under a limit a little above what is in use, an allocation fails at a place that varies.
          if (thread == 0)
            device.limit_memory(right < refused ? SIZE_MAX
                                                : device.statistics().bytes_in_use + turn % 9 * size * sizeof(int));
          if (thread == 1) device.trim();
          try {
            ++((turn % 2 == 0 ? as_graph : queued)(turn % seeds, size) == expected[turn % seeds] ? right : wrong);
          } catch (const weft::error& failure) {
            ++(says(failure.what(), "out of memory") ? refused : wrong);
          }
          shared_queue
              .submit(twice_plus.on(weft::device("cpu")).plan(weft::grid(1), common, 1),
                      weft::after(shared_graph.run()))
              .on_complete([] {});
        }
      });
  }
  device.limit_memory(SIZE_MAX);
  shared_queue.wait();
  CHECK(wrong == 0);
  CHECK(graph_runs == rounds);
  CHECK(common.read()[0] == (rounds < 32 ? static_cast<int>((1U << rounds) - 1) : -1));
  CHECK(device.statistics().bytes_in_use - before <= (is_run_on("cpu") ? sizeof(int) : 0));
}
