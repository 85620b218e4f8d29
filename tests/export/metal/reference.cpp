// usage: reference FOLDER
// Writes more Metal source to the folder, and prints what the CPU gives for the work that host.cpp runs.
#include <weft/weft.hpp>

#include <fstream>
#include <iostream>
#include <limits>

#include "../pipeline.hpp"
#include "data.hpp"

namespace {
constexpr float bounds[] = {1.5F, std::numeric_limits<float>::infinity()};

/// Each sort of thing that the dialect spells. Its name is one of Metal's keywords.
constexpr auto medley = weft::kernel<"vertex">([](weft::thread t, weft::in<float> input, weft::out<float, 2> output,
                                                  weft::inout<int> counters, weft::inout<float> total,
                                                  weft::arg<std::int8_t> small, weft::arg<std::uint64_t> large) {
  const auto i = t.global_id.x;
  const auto x = input[i];
  auto neighbours = t.shared<float, samples::medley_group>();
  auto highest = t.shared<unsigned, 1>();
  neighbours[t.local_id.x] = x;
  t.if_(t.local_id.x == 0, [&] { weft::atomic_store(highest[0], 0U); });
  t.barrier();
  weft::atomic_max(highest[0], weft::cast<unsigned>(i));
  t.barrier();

  const auto product = large * weft::cast<std::uint64_t>(i);
  output(i, 0) = weft::exp(x / 8.0F) + weft::sin(x * 1e9F) * weft::sqrt(weft::abs(x));
  output(i, 1) = weft::floor(x) + weft::ceil(x / 3.0F) + weft::trunc(x / 5.0F) + weft::erf(x / 16.0F);
  output(i, 2) = weft::min(x, t.table<bounds>()[i & 1]);
  output(i, 3) = neighbours[t.group_size.x - 1 - t.local_id.x];
  output(i, 4) = t.sub_group.shuffle_xor(x, 5) + t.group.reduce(x);
  output(i, 5) = weft::cast<float>(weft::popcount(product)) + weft::cast<float>(product / 1000003U % 4096U);
  const auto last = weft::atomic_load(highest[0]);
  output(i, 6) = weft::cast<float>(last);
  output(i, 7) = weft::cast<float>(small * t.group_id.x);

  weft::atomic_add(counters[0], i);
  weft::atomic_min(counters[1], -i);
  weft::atomic_or(counters[2], i);
  weft::atomic_xor(counters[3], i * i);
  weft::atomic_and(counters[4], ~(i & 6));
  weft::atomic_exchange(counters[5], 9);
  const auto old = weft::atomic_compare_exchange(counters[6], 15, 3);
  t.fence();
  t.if_(old == 15, [&] { weft::atomic_add(counters[7], 1); });
  weft::atomic_add(total[0], x);  // sixteenths, so exact in any order
});

constexpr auto rough = weft::device_function<"rough", float(float)>([](auto x) { return weft::tanh(x); });
}  // namespace

int main(int count, char** arguments) try {
  using namespace samples;
  if (count != 2) throw weft::error("the one argument is a folder");
  const std::string folder = arguments[1];
  std::ofstream(folder + "/medley.metal") << weft::export_source(weft::dialect::metal, {medley, rough});
  std::ofstream(folder + "/fast.metal") << medley.with(weft::fast_math).source(weft::dialect::metal);

  std::vector<float> output(std::size_t{medley_threads} * medley_columns), total(1);
  std::vector<int> counters(medley_counters, 15);
  medley(weft::grid(medley_threads).group(medley_group), numbers(medley_threads),
         weft::matrix(output, medley_threads, medley_columns), counters, total, std::int8_t{-3}, 0x9e3779b97f4a7c15U);
  print("output", output), print("counters", counters), print("total", total);

  const std::vector<float> rows = numbers(pipeline_rows);
  print("kept", logarithms(rows).to_vector());
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
