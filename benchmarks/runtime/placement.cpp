// The automatic device beside each fixed one. `--check` only compares their answers, on small inputs, and the name of a
// workload times only that.
#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/allocations.hpp"
#include "harness/markdown.hpp"
#include "runtime/race.hpp"

namespace {
using clock_type = std::chrono::steady_clock;

constexpr auto scale = weft::kernel<"scale">(
    [](weft::thread t, weft::in<float> from, weft::out<float> to) { to[t.global_id.x] = from[t.global_id.x] * 3.0f; });

constexpr std::array workloads{"filter-map-sum", "exp and log", "scan", "kernel"};

constexpr auto is_kept = [](auto x) { return x > 0.5f; };
constexpr auto tripled = [](auto x) { return x * 3.0f; };
constexpr auto curve = [](auto x) { return weft::exp(x) * weft::log(x + 1.0f); };

/// Gives the result, or leaves it in `output`.
template <class Array>
float run(std::size_t workload, weft::device device, const Array& input, Array& output) {
  const auto rows = weft::from(input).on(device);
  if (workload == 0) return rows.where(is_kept).sum(tripled);
  if (workload == 1) rows.select(curve).into(output);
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

/// The seconds of one call for each contender, in each round that it took part in. They take turns, so that a noisy
/// neighbour slows them alike, in an order that is shuffled, so that none always finds what another left in the caches.
/// One that is `optional` and far behind leaves after a few rounds, which gives the close ones more.
std::vector<std::vector<double>> rounds_of(std::size_t contenders, std::size_t optional,
                                           const std::function<void(std::size_t)>& call) {
  constexpr double shortest_batch = 200e-6, patience = 0.4, far_behind = 2;
  constexpr int trial_rounds = 5, least_rounds = 41;
  std::vector<std::vector<double>> times(contenders);
  std::vector<long> batch(contenders, 1);
  std::vector<std::size_t> order(contenders);
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same order on every run
  const auto start = clock_type::now();
  for (int round = 0; round < least_rounds || clock_type::now() - start < std::chrono::duration<double>(patience);
       ++round) {
    std::ranges::shuffle(order, random);
    for (const std::size_t i : order) {
      call(i);  // it brings the data back, and wakes the threads
      double seconds = 0;
      while ((seconds = seconds_for(batch[i], [&] { call(i); })) < shortest_batch) batch[i] *= 2;
      times[i].push_back(seconds / static_cast<double>(batch[i]));
    }
    if (round + 1 == trial_rounds)
      std::erase_if(order, [&](std::size_t i) {
        return i != 0 && i < optional && std::ranges::min(times[i]) > far_behind * bench::median(times[0]);
      });
  }
  return times;
}

/// The median of their ratios within a round.
double ratio_of(const std::vector<double>& times, const std::vector<double>& others) {
  std::vector<double> ratios(std::min(times.size(), others.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] = times[i] / others[i];
  return bench::median(ratios);
}

/// The time to choose a plan's device. A small pipeline that is called directly takes a shorter way.
template <class Array>
double seconds_to_choose(std::size_t workload, const Array& input, Array& output) {
  namespace detail = weft::detail;
  const auto time = [](const auto& plan) {
    const auto& bound = detail::plan_access::work_of(plan);
    [[maybe_unused]] volatile bool is_given = false;
    const auto choose = [&] {
      if constexpr (requires { bound.work; }) is_given = detail::decided(bound.work, bound.place, false).is_given();
      else is_given = detail::decided(bound, false).is_given();
    };
    constexpr long calls = 100;
    std::vector<double> times(21);
    for (double& each : times) each = seconds_for(calls, choose) / calls;
    return bench::median(times);
  };
  const auto rows = weft::from(input);
  return workload == 0   ? time(rows.where(is_kept).plan(weft::sum(tripled)))
         : workload == 1 ? time(rows.select(curve).plan(weft::into(output)))
         : workload == 2 ? time(rows.inclusive_scan().plan(weft::into(output)))
                         : time(scale.plan(weft::grid(input.size()), input, output));
}

struct comparison {
  double ratio = 0;     ///< of the automatic device's time to the best fixed one's
  double noise = 0;     ///< the same, of the CPU's to its own, or its inverse if that is greater
  double choosing = 0;  ///< as a share of the best time
};

/// The automatic device is the last of `devices`, and the CPU the first.
template <class Array>
comparison compare(std::size_t workload, std::size_t rows, const std::vector<weft::device>& devices,
                   bench::table* times) {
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
  if (times == nullptr) return {};

  const std::size_t fixed = devices.size() - 1;
  const std::vector<std::vector<double>> rounds = rounds_of(
      devices.size() + 1, fixed, [&](std::size_t i) { run(workload, devices[i % devices.size()], input, output); });
  std::vector<double> seconds(devices.size());
  for (std::size_t i = 0; i < seconds.size(); ++i) seconds[i] = bench::median(rounds[i]);
  const double again = ratio_of(rounds.back(), rounds[0]), choosing = seconds_to_choose(workload, input, output);
  comparison found{0, std::max(again, 1 / again), choosing / *std::min_element(seconds.begin(), seconds.end() - 1)};
  for (std::size_t i = 0; i < fixed; ++i) found.ratio = std::max(found.ratio, ratio_of(rounds[fixed], rounds[i]));
  bench::table::row cells{workloads.at(workload), std::same_as<Array, weft::buffer<float>> ? "buffer" : "host range",
                          std::to_string(rows)};
  for (const double each : seconds) cells.push_back(bench::duration(each));
  cells.insert(cells.end(), {bench::times(found.ratio), bench::times(again), bench::duration(choosing)});
  times->add(cells);
  return found;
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
  const std::vector<std::vector<double>> seconds = rounds_of(2, 0, [&](std::size_t i) {
    if (i == 0) seconds_for(calls, unnamed);
    else seconds_for(calls, [&] { total = weft::from(values).on(cpu).sum(); });
  });
  return {std::ranges::min(seconds[0]) / calls, std::ranges::min(seconds[1]) / calls,
          static_cast<double>(bench::allocated_by(unnamed).calls)};
}
}  // namespace

int main(int argc, char** argv) try {
  const bool only_checks = argc == 2 && std::string_view(argv[1]) == "--check";
  const std::string_view only = argc == 2 && !only_checks ? argv[1] : "";
  if (argc > 2 || (!only.empty() && std::ranges::find(workloads, only) == workloads.end()))
    throw std::invalid_argument("the only option is --check, or the name of a workload");
  unsetenv("WEFT_DEVICE");
  const auto [unnamed, named, allocations] = small_call();
  if (allocations != 0) throw std::runtime_error("the sum of 16 elements allocates");

  std::vector<weft::device> devices = weft::devices();
  devices.push_back(weft::default_device());
  bench::table::row header{"workload", "data", "rows"};
  for (const weft::device each : devices) header.push_back(each.name());
  header.insert(header.end(), {"auto over the best", "cpu over itself", "to choose"});
  bench::table times("Automatic placement", "The median time of a call on each device.", header);
  std::vector<comparison> all;
  for (std::size_t workload = 0; workload < workloads.size(); ++workload)
    for (std::size_t rows = 10; rows <= (only_checks ? 1'000'000 : 100'000'000); rows *= only_checks ? 100'000 : 10) {
      if (!only.empty() && only != workloads.at(workload)) continue;
      all.push_back(compare<std::vector<float>>(workload, rows, devices, only_checks ? nullptr : &times));
      all.push_back(compare<weft::buffer<float>>(workload, rows, devices, only_checks ? nullptr : &times));
      devices.back().trim();
    }
  if (only_checks) return 0;

  std::ranges::sort(all, {}, &comparison::ratio);
  const auto highest = [&](double comparison::* figure) { return std::ranges::max(all, {}, figure).*figure; };
  const auto verdict = [](bool is_met) { return is_met ? "met" : "missed"; };
  bench::table targets("Targets", "No device is named, and every back end has joined.",
                       {"measure", "target", "measured", "verdict"});
  targets.add({"automatic over the best fixed device, highest", "at most 1.10×", bench::times(all.back().ratio),
               verdict(all.back().ratio <= 1.1)});
  targets.add({"the same, median", bench::blank, bench::times(all[all.size() / 2].ratio), bench::blank});
  targets.add(
      {"the CPU over itself, furthest from 1", bench::blank, bench::times(highest(&comparison::noise)), bench::blank});
  targets.add({"a plan's time to choose over the best call, highest", bench::blank,
               bench::times(highest(&comparison::choosing)), bench::blank});
  targets.add({"a sum over 16 elements", "at most 50.0 ns", bench::duration(unnamed), verdict(unnamed <= 50e-9)});
  targets.add({"the same on the CPU by name", bench::blank, bench::duration(named), bench::blank});
  targets.print();
  times.print();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
