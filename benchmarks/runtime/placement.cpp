// The automatic device beside each fixed one. `--check` only compares their answers, on small inputs.
#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/allocations.hpp"
#include "harness/markdown.hpp"

namespace {
using clock_type = std::chrono::steady_clock;

constexpr auto scale = weft::kernel<"scale">(
    [](weft::thread t, weft::in<float> from, weft::out<float> to) { to[t.global_id.x] = from[t.global_id.x] * 3.0f; });

constexpr std::array workloads{"filter-map-sum", "exp and log", "scan", "kernel"};

/// Gives the result, or leaves it in `output`.
template <class Array>
float run(std::size_t workload, weft::device device, const Array& input, Array& output) {
  const auto rows = weft::from(input).on(device);
  if (workload == 0) return rows.where([](auto x) { return x > 0.5f; }).sum([](auto x) { return x * 3.0f; });
  if (workload == 1) rows.select([](auto x) { return weft::exp(x) * weft::log(x + 1.0f); }).into(output);
  else if (workload == 2) rows.inclusive_scan().into(output);
  else scale.on(device)(weft::grid(input.size()), input, output);
  return 0;
}

float last_of(const std::vector<float>& values) { return values.back(); }
float last_of(const weft::buffer<float>& values) { return values.read().back(); }

double seconds_for(long calls, const std::invocable auto& call) {
  const auto start = clock_type::now();
  for (long i = 0; i < calls; ++i) call();
  return std::chrono::duration<double>(clock_type::now() - start).count();
}

/// The seconds of one call for each contender, in its quickest batch. They take turns, so that a noisy neighbour slows
/// them alike, and an untimed call before each batch puts the data back in the cache.
std::vector<double> best_seconds(std::size_t contenders, const std::function<void(std::size_t)>& call) {
  constexpr double shortest_batch = 200e-6, patience = 0.4;
  constexpr int least_rounds = 5;
  std::vector<double> best(contenders, HUGE_VAL);
  std::vector<long> batch(contenders, 1);
  const auto start = clock_type::now();
  for (int round = 0; round < least_rounds || clock_type::now() - start < std::chrono::duration<double>(patience);
       ++round)
    for (std::size_t i = 0; i < contenders; ++i) {
      call(i);
      double seconds = 0;
      while ((seconds = seconds_for(batch[i], [&] { call(i); })) < shortest_batch) batch[i] *= 2;
      best[i] = std::min(best[i], seconds / static_cast<double>(batch[i]));
    }
  return best;
}

/// The automatic device is the last of `devices`. Gives its time over the best of the others'.
template <class Array>
double compare(std::size_t workload, std::size_t rows, const std::vector<weft::device>& devices, bench::table* times) {
  Array input = [&] {
    std::vector<float> values(rows);
    for (std::size_t i = 0; i < rows; ++i) values[i] = static_cast<float>(i * 7'919 % 1'000) / 1'000;
    return Array(std::move(values));
  }();
  Array output(rows);
  std::vector<float> answers;
  for (const weft::device each : devices) {
    output = Array(rows);
    const float result = run(workload, each, input, output);
    answers.push_back(result + last_of(output));
    if (!(std::abs(answers.back() - answers[0]) <= 1e-5f * answers[0] && answers[0] > 0))
      throw std::runtime_error(std::string(workloads.at(workload)) + " is wrong on " + each.name());
  }
  if (times == nullptr) return 0;

  const std::vector<double> seconds =
      best_seconds(devices.size(), [&](std::size_t i) { run(workload, devices[i], input, output); });
  const double ratio = seconds.back() / *std::min_element(seconds.begin(), seconds.end() - 1);
  bench::table::row cells{workloads.at(workload), std::same_as<Array, weft::buffer<float>> ? "buffer" : "host range",
                          std::to_string(rows)};
  for (const double each : seconds) cells.push_back(bench::duration(each));
  cells.push_back(bench::times(ratio));
  times->add(cells);
  return ratio;
}

/// Gives the seconds of a sum of 16 floats, with no device named and on the CPU, and what the former allocates.
std::array<double, 3> small_call() {
  std::array<float, 16> values{};
  std::iota(values.begin(), values.end(), 1.0f);
  const weft::device cpu("cpu");
  volatile float total = 0;
  const auto unnamed = [&] { total = weft::from(values).sum(); };
  unnamed();
  if (total != 136) throw std::runtime_error("the sum of 16 elements is wrong");
  constexpr long calls = 1'000;
  const std::vector<double> seconds = best_seconds(2, [&](std::size_t i) {
    if (i == 0) seconds_for(calls, unnamed);
    else seconds_for(calls, [&] { total = weft::from(values).on(cpu).sum(); });
  });
  return {seconds[0] / calls, seconds[1] / calls, static_cast<double>(bench::allocated_by(unnamed).calls)};
}
}  // namespace

int main(int argc, char** argv) try {
  const bool only_checks = argc == 2 && std::string_view(argv[1]) == "--check";
  if (argc > 1 && !only_checks) throw std::invalid_argument("the only option is --check");
  unsetenv("WEFT_DEVICE");
  const auto [unnamed, named, allocations] = small_call();
  if (allocations != 0) throw std::runtime_error("the sum of 16 elements allocates");

  std::vector<weft::device> devices = weft::devices();
  devices.push_back(weft::default_device());
  bench::table::row header{"workload", "data", "rows"};
  for (const weft::device each : devices) header.push_back(each.name());
  header.emplace_back("auto over the best");
  bench::table times("Automatic placement", "The time of a call on each device.", header);
  std::vector<double> ratios;
  for (std::size_t workload = 0; workload < workloads.size(); ++workload)
    for (std::size_t rows = 10; rows <= (only_checks ? 1'000'000 : 100'000'000); rows *= only_checks ? 100'000 : 10) {
      ratios.push_back(compare<std::vector<float>>(workload, rows, devices, only_checks ? nullptr : &times));
      ratios.push_back(compare<weft::buffer<float>>(workload, rows, devices, only_checks ? nullptr : &times));
      devices.back().trim();
    }
  if (only_checks) return 0;

  std::ranges::sort(ratios);
  const auto verdict = [](bool is_met) { return is_met ? "met" : "missed"; };
  bench::table targets("Targets", "No device is named, and every back end has joined.",
                       {"measure", "target", "measured", "verdict"});
  targets.add({"automatic over the best fixed device, highest", "at most 1.10×", bench::times(ratios.back()),
               verdict(ratios.back() <= 1.1)});
  targets.add({"the same, median", bench::blank, bench::times(ratios[ratios.size() / 2]), bench::blank});
  targets.add({"a sum over 16 elements", "at most 50.0 ns", bench::duration(unnamed), verdict(unnamed <= 50e-9)});
  targets.add({"the same on the CPU by name", bench::blank, bench::duration(named), bench::blank});
  targets.print();
  times.print();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
