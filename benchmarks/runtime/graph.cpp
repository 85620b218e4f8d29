// Eight element-wise jobs out of cache, of which half are kernels and half pipelines; and a workload that repeats.
#include <weft/weft.hpp>

#include <algorithm>

#include "runtime/race.hpp"

namespace bench {
namespace {
using floats = weft::buffer_slice<float>;
constexpr std::size_t jobs = 8;

constexpr auto affine =
    weft::kernel<"affine">([](weft::thread t, weft::in<float> x, weft::out<float> y, weft::arg<float> offset) {
      y[t.global_id.x] = 0.5f * x[t.global_id.x] + offset;
    });

/// Job i reads array i, and writes the next.
void each_job(const std::vector<floats>& arrays, weft::device device, const auto& take) {
  for (std::size_t i = 0; i < jobs; i += 2) {
    const auto step = static_cast<float>(i);
    take(affine.on(device).plan(weft::grid(arrays[i].size()), arrays[i], arrays[i + 1], step));
    take(weft::from(arrays[i + 1])
             .select([=](auto x) { return weft::abs(x - step) * 3.0f; })
             .on(device)
             .plan(weft::into(arrays[i + 2])));
  }
}
}  // namespace

void time_graph(scorecard& card, const std::string& name, bool only_checks) {
  const weft::device device(name);
  const std::size_t size = only_checks ? 100'003 : std::size_t{1} << 25;
  const auto fresh = [&] { return weft::buffer<float>(size).slice(0, size); };
  const floats source = fresh(), ping = fresh(), pong = fresh(), stepped = fresh(), joined = fresh();
  weft::iota(size).select([](auto i) { return weft::cast<float>(i % 1000); }).on(device).into(source);
  const std::vector<floats> apart{source, ping, pong, ping, pong, ping, pong, ping, stepped};
  const auto one_by_one = [&] { each_job(apart, device, [](const auto& plan) { plan.run(); }); };
  one_by_one();
  affine.on(device)(weft::grid(size), source, joined, 0);

  weft::graph graph;
  std::vector<floats> arrays{source};
  while (arrays.size() < jobs) arrays.push_back(graph.transient<float>(size));
  arrays.push_back(joined);
  each_job(arrays, device, [&](const auto& plan) { graph.add(plan); });
  device.trim();
  const weft::memory_statistics before = device.statistics();
  graph.run().wait();
  const weft::memory_statistics first = device.statistics();
  const std::vector<double> seconds = race({one_by_one, [&] { graph.run().wait(); }}, only_checks ? 1 : 15);
  require(std::ranges::equal(stepped.read(), joined.read()), "a graph");
  require(device.statistics().allocations == first.allocations, "a graph's count of allocations");

  card.at_least(name + ": speed of a graph of 8 element-wise jobs, to one by one", seconds[0] / seconds[1], 3, times);
  card.control("the graph's time, for 2^25 floats", duration(seconds[1]));
  card.at_most(
      name + ": its memory, in transients",
      static_cast<double>(first.peak_bytes_in_use - before.bytes_in_use) / static_cast<double>(size * sizeof(float)), 2,
      [](double figure) { return fixed(figure, 4); });
}

void count_allocations(scorecard& card, const std::string& name) {
  const weft::device device(name);
  const std::vector<int> keys = weft::iota(200'000).select([](auto i) { return i * 7919 % 1000; }).to_vector();
  const auto work = [&] {
    const auto kept = weft::from(keys).where([](auto key) { return key % 3 == 0; }).on(device).to_buffer();
    require(weft::from(kept).order_by().on(device).to_buffer().read().back() == 999, "a sort");
  };
  work();
  const std::uint64_t before = device.statistics().allocations;
  for (int run = 0; run < 100; ++run) work();
  card.at_most(name + ": new allocations in 100 more runs of a filter and a sort",
               static_cast<double>(device.statistics().allocations - before), 0,
               [](double figure) { return fixed(figure, 0); });
}
}  // namespace bench
