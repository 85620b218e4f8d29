// Times ring kernels on each device: messages a second, and round trips. `--check` only checks their answers.
#include <oneapi/tbb/concurrent_queue.h>
#include <weft/weft.hpp>

#include <array>
#include <atomic>
#include <iostream>
#include <numeric>
#include <string_view>
#include <thread>

#include "harness/machine.hpp"
#include "runtime/race.hpp"
#ifdef WEFT_BENCHMARK_RAW_OPENCL
#include <boost/compute/core.hpp>

#include "peers/opencl_queue.hpp"
#endif

namespace bench {
namespace {
constexpr std::size_t batch_size = 256, capacity = 16'384;
using batch = std::array<int, batch_size>;

/// Adds each message to its total, and replies with that to one that is negative.
constexpr auto adder = weft::ring_kernel<"adder">(
    [](weft::actor self, weft::message<int> amount, weft::outbox<std::int64_t> out, weft::inout<std::int64_t> totals) {
      totals[self.id] += amount;
      self.if_(amount < 0, [&] { out.send(totals[self.id]); });
    });

/// The same with a loop, which keeps a thread that waits for its reply from running it.
constexpr auto looping_adder = weft::ring_kernel<"looping_adder">(
    [](weft::actor self, weft::message<int> amount, weft::outbox<std::int64_t> out, weft::inout<std::int64_t> totals) {
      self.for_(amount, 0, [&](auto) { totals[self.id] -= 1; });
      out.send(totals[self.id]);
    });

constexpr auto add_one = weft::kernel<"add_one">([](weft::thread, weft::inout<std::int64_t> total) { total[0] -= 1; });

struct effort {
  int rounds, batches, trips;
};

std::string millions(double each_second) { return fixed(each_second / 1e6, 1, " M/s"); }

batch counting() {
  batch amounts{};
  std::iota(amounts.begin(), amounts.end(), 0);
  return amounts;
}
constexpr std::int64_t batch_total = batch_size * (batch_size - 1) / 2;

class adders {
 public:
  adders(const auto& kernel, const std::string& device, int actors, weft::ring_mode mode = weft::ring_mode::automatic)
      : totals_(static_cast<std::size_t>(actors)),
        ring_(kernel.on(weft::device(device)).launch({.actors = actors, .capacity = capacity, .mode = mode}, totals_)) {
  }

  [[nodiscard]] bool is_persistent() const { return ring_.options().mode == weft::ring_mode::persistent; }

  /// Gives the actors batches in turn, and waits until they have handled them.
  void stream(int batches) {
    const batch amounts = counting();
    const int actors = ring_.options().actors;
    for (int i = 0; i < batches; ++i) ring_.send(i % actors, amounts);
    for (int actor = 0; actor < actors; ++actor) ring_.send(actor, -1);
    std::int64_t found = 0;
    for (int actor = 0; actor < actors; ++actor) found += ring_.receive().value();
    require(found == (expected_ += batches * batch_total - actors), "a stream to a ring");
  }

  void bounce(int trips) {
    for (int i = 0; i < trips; ++i) {
      ring_.send(0, -1);
      if (ring_.receive() != --expected_) require(false, "a round trip");
    }
  }

 private:
  weft::buffer<std::int64_t> totals_;
  weft::ring<int, std::int64_t> ring_;
  std::int64_t expected_ = 0;
};

/// `Item` is a message, or a whole batch.
template <class Item>
void stream_through_tbb(int batches) {
  constexpr std::size_t items_in_batch = std::same_as<Item, batch> ? 1 : batch_size;
  tbb::concurrent_bounded_queue<Item> queue;
  queue.set_capacity(capacity / batch_size * items_in_batch);
  std::int64_t total = 0;
  std::thread worker([&] {
    std::int64_t sum = 0;
    Item next{};
    for (std::size_t left = static_cast<std::size_t>(batches) * items_in_batch; left > 0; --left) {
      queue.pop(next);
      if constexpr (items_in_batch == 1) sum = std::accumulate(next.begin(), next.end(), sum);
      else sum += next;
    }
    total = sum;
  });
  const batch amounts = counting();
  for (int i = 0; i < batches; ++i) {
    if constexpr (items_in_batch == 1) queue.push(amounts);
    else
      for (const int each : amounts) queue.push(each);
  }
  worker.join();
  require(total == batches * batch_total, "oneTBB's queue");
}

void bounce_an_atomic(int trips) {
  struct alignas(128) {
    std::atomic<int> count = 0;
  } ball;
  const auto play = [&](int first) {
    for (int turn = first; turn < 2 * trips; turn += 2) {
      // If both threads are on one core, spinning alone would take a time slice for each turn.
      for (int spins = 0; ball.count.load(std::memory_order_acquire) != turn; ++spins)
        if (spins < 1'000) weft::detail::spin_pause();
        else std::this_thread::yield();
      ball.count.store(turn + 1, std::memory_order_release);
    }
  };
  const std::jthread partner(play, 1);
  play(0);
}

void time_on_cpu(scorecard& card, const effort& work) {
  adders ring(adder, "cpu", 1), looping(looping_adder, "cpu", 1);
  const int few = work.batches / 8;
  const std::vector<double> streams = race({[&] { ring.stream(work.batches); }, [&] { stream_through_tbb<int>(few); },
                                            [&] { stream_through_tbb<batch>(work.batches); }},
                                           work.rounds);
  const double rate = work.batches * double{batch_size} / streams[0];
  card.at_least("cpu: messages from one sender, in batches", rate, 50e6, millions);
  card.at_least("that, to oneTBB's bounded queue of messages", rate * streams[1] / (few * double{batch_size}), 1,
                times);
  card.control("to its queue of whole batches", times(streams[2] / streams[0]));

  const int trips = 50 * work.trips;
  const std::vector<double> bounces = race(
      {[&] { ring.bounce(trips); }, [&] { looping.bounce(trips); }, [&] { bounce_an_atomic(trips); }}, work.rounds);
  card.at_most("cpu: a round trip, to two threads bouncing one atomic", bounces[0] / bounces[2], 1.5, times);
  card.control("the round trip", duration(bounces[0] / trips));
  card.control("for a body with a loop, which only the worker runs", times(bounces[1] / bounces[2]));
  card.control("the atomic's", duration(bounces[2] / trips));
}

/// A launch of one thread and a read of its result, through weft and, for OpenCL, on the raw API.
std::vector<std::function<void()>> launches_and_reads(const std::string& device, int trips) {
  std::vector<std::function<void()>> all{
      [kernel = add_one.on(weft::device(device)), total = weft::buffer<std::int64_t>(1), trips]() mutable {
        for (int i = 0; i < trips; ++i) {
          const std::int64_t before = total.read()[0];
          kernel(weft::grid(1), total);
          if (total.read()[0] != before - 1) require(false, "a launch and a read");
        }
      }};
#ifdef WEFT_BENCHMARK_RAW_OPENCL
  if (device != "opencl") return all;
  compute::command_queue queue = queue_beside_weft();
  const compute::buffer total(queue.get_context(), sizeof(cl_long));
  compute::kernel kernel(compute::program::build_with_source(
                             "kernel void add_one(global long* total) { total[0] -= 1; }", queue.get_context()),
                         "add_one");
  kernel.set_arg(0, total);
  cl_long found = 0;
  queue.enqueue_write_buffer(total, 0, sizeof(found), &found);
  all.emplace_back([=]() mutable {
    for (int i = 0; i < trips; ++i) {
      const cl_long before = found;
      queue.enqueue_1d_range_kernel(kernel, 0, 1, 1);
      queue.enqueue_read_buffer(total, 0, sizeof(found), &found);
      if (found != before - 1) require(false, "a launch and a read on the raw API");
    }
  });
#endif
  return all;
}

void time_on_device(scorecard& card, const std::string& device, const effort& work) {
  const bool is_gpu = weft::device(device).kind() == weft::device_kind::gpu;
  {
    adders ring(adder, device, 1);
    const std::string name = device + (ring.is_persistent() ? ", persistent" : ", event-driven");
    std::vector<std::function<void()>> contenders = launches_and_reads(device, work.trips);
    contenders.emplace_back([&] { ring.bounce(work.trips); });
    // This gives a resident kernel time to leave the cores to the peers.
    contenders.emplace_back([] { std::this_thread::sleep_for(std::chrono::milliseconds(3)); });
    const std::vector<double> seconds = race(contenders, work.rounds);
    const double own = seconds.end()[-2], peer = *std::min_element(seconds.begin(), seconds.end() - 2);
    if (ring.is_persistent())
      card.at_least(name + ": a round trip's speed, to a launch and a read", peer / own, 3, times);
    else card.control(name + ": a round trip's speed, to a launch and a read", times(peer / own));
    if (is_gpu && ring.is_persistent()) card.at_most("the round trip", own / work.trips, 10e-6, duration);
    else card.control("the round trip", duration(own / work.trips));
  }
  for (const auto mode : {weft::ring_mode::automatic, weft::ring_mode::event_driven}) {
    adders ring(adder, device, 256, mode);
    if (mode == weft::ring_mode::automatic && !ring.is_persistent()) continue;
    const double rate = work.batches * double{batch_size} / race({[&] { ring.stream(work.batches); }}, work.rounds)[0];
    const std::string measure =
        device + (ring.is_persistent() ? ", persistent" : ", event-driven") + ": messages to 256 actors, in batches";
    if (is_gpu && ring.is_persistent()) card.at_least(measure, rate, 10e6, millions);
    else card.control(measure, millions(rate));
  }
}
}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const bool only_checks = argc == 2 && std::string_view(argv[1]) == "--check";
  if (argc != (only_checks ? 2 : 1)) throw std::runtime_error("usage: weft_ring_benchmarks [--check]");
  const bench::effort work = only_checks ? bench::effort{1, 16, 2} : bench::effort{31, 8192, 1000};
  bench::scorecard card("Medians of runs that take turns.");
  for (const std::string device : {"cpu", "opencl", "cuda"}) {
    const auto description = bench::describe(device);
    std::cout << device << ": " << description.value_or("absent") << '\n';
    if (device == "cpu") bench::time_on_cpu(card, work);
    else if (description) bench::time_on_device(card, device, work);
  }
  if (!only_checks) card.print();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
