#include "harness/suite.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "harness/allocations.hpp"
#include "harness/timing.hpp"
#include "workloads.hpp"

namespace bench {
namespace {
void for_each_workload(auto action) {
  [&]<workload... Work>(Work...) { (action.template operator()<Work>(), ...); }(
      filter_map_sum{}, filter_into{}, triad{}, aggregates{}, q6{}, black_scholes{}, plain_read{}, plain_copy{});
}

template <workload Work>
const contender<Work>& weft_on_cpu() {
  return *std::ranges::find_if(contenders<Work>(),
                               [](const auto& each) { return each.device == "cpu" && each.name == "weft"; });
}

template <workload Work>
void add_timing(const std::string& name, const contender<Work>& who, std::size_t rows, threading mode) {
  const bool is_long = rows * Work::bytes_per_row > large_bytes / 2;
  add_contender(name, who, rows, mode)->MinTime(is_long ? seconds_per_long_repetition : seconds_per_repetition);
}

template <workload Work>
void add_comparison() {
  for (const contender<Work>& who : contenders<Work>())
    if (describe(who.device))
      for (const footprint size : {in_cache, out_of_cache(who.device)})
        add_timing(path(who.device, Work::name, size.name, who.name), who, size.bytes / Work::bytes_per_row,
                   one_thread);
}

template <workload Work>
void add_sweep() {
  for (std::size_t rows = sweep_first_rows; rows <= sweep_last_rows; rows *= 2)
    for (const auto& [name, mode] :
         {std::pair{"one", one_thread}, {"forced", two_threads_forced}, {"two", two_threads}})
      add_timing(path("threads", Work::name, rows, name), weft_on_cpu<Work>(), rows, mode);
}

/// The most that the host gives two threads: each runs its own half of the rows alone, and neither ever sleeps.
template <workload Work>
void add_control(std::size_t rows) {
  add(path("threads", Work::name, rows, "apart"), [rows](benchmark::State& state) {
    use(one_thread);
    static const problem<Work> halves[] = {problem<Work>(rows / 2), problem<Work>(rows / 2)};
    const prepared<Work> own = weft_on_cpu<Work>().prepare(halves[0].work);
    const prepared<Work> other = weft_on_cpu<Work>().prepare(halves[1].work);
    std::atomic<bool> wanted = false;
    const std::jthread second([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (!wanted) continue;
        other.run();
        wanted = false;
      }
    });
    time_best(state, [&] {
      wanted = true;
      own.run();
      while (wanted) {
      }
    });
  })->MinTime(seconds_per_repetition);
}

void add_extra_memory(std::size_t rows) {
  add(path("extra_memory", rows),
      [rows](benchmark::State& state) {
        use(all_threads);
        const auto ready = checked(weft_on_cpu<filter_map_sum>(), rows);
        allocations taken;
        for ([[maybe_unused]] auto iteration : state) taken = allocated_by(ready.run);
        state.counters["bytes"] = static_cast<double>(taken.bytes);
      })
      ->Iterations(1)
      ->Repetitions(1);
}

void add_compile_time(const std::string& file) {
  constexpr int repetitions = 5;  // each takes seconds
  add(path("compile_time", file),
      [file](benchmark::State& state) {
        const std::string command = "sh \"" WEFT_BENCHMARK_COMPILE_SCRIPT "\" " + file;
        for ([[maybe_unused]] auto iteration : state)
          // NOLINTNEXTLINE(cert-env33-c, concurrency-mt-unsafe): the build wrote the script, and one thread runs it.
          if (std::system(command.c_str()) != 0) throw std::runtime_error(command + " failed");
      })
      ->Iterations(1)
      ->Repetitions(repetitions);
}
}  // namespace

void register_suite() {
  for_each_workload([]<workload Work> { add_comparison<Work>(); });
  register_kernels();
  if (std::thread::hardware_concurrency() > 1) {
    add_sweep<filter_map_sum>();
    add_sweep<black_scholes>();
    add_control<black_scholes>(scaling_rows);
  }
  add("small_sum", [](benchmark::State& state) {
    use(all_threads);
    time_small_sum(state);
  })->MinTime(seconds_per_repetition);
  for (const std::size_t rows : extra_memory_rows) add_extra_memory(rows);
  add_compile_time("dependencies");
  add_compile_time("one_pipeline");
  add_compile_time("query_header");
  add_compile_time("six_pipelines");
  add_compile_time("long_kernel");
}

std::size_t check_suite() {
  // Shorter than a vector; with a tail at every width; longer than any implementation's block.
  constexpr std::array<std::size_t, 3> lengths{3, 1021, 200'003};
  std::size_t checks = 0;
  for_each_workload([&]<workload Work> { checks += check_contenders<Work>(lengths); });
  check_small_sum();
  return checks + 1 + check_kernels();
}
}  // namespace bench
