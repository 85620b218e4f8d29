#include <algorithm>

#include "harness/figures.hpp"
#include "harness/kernel_figures.hpp"
#include "harness/markdown.hpp"
#include "harness/report.hpp"
#include "harness/scorecard.hpp"

namespace bench {
namespace {
void score_speed(scorecard& card, const results& measured) {
  lowest against_peers, against_baselines;
  for (const compared_workload& each : compared_workloads) {
    against_peers.include(lead(measured, each.name, in_cache), each.title + std::string(", in cache"));
    against_peers.include(lead(measured, each.name, out_of_cache()), each.title + std::string(", out of cache"));
    if (each.baseline != nullptr)
      against_baselines.include(bandwidth_share(measured, "cpu", each.name, each.baseline), each.title);
  }
  card.at_least("one thread against the fastest peer, lowest", against_peers, 0.95, times);
  card.at_least("the same, geometric mean in cache", mean_lead(measured, in_cache), 2, times);
  card.at_least("share of plain bandwidth, lowest but Black-Scholes", against_baselines, 0.9, percent);
  card.at_least("two threads on " + std::to_string(scaling_rows) + " Black-Scholes rows",
                thread_gain(measured, black_scholes::name, scaling_rows, "two"), 1.8, times);
  card.control("the host's limit: two independent threads",
               times(thread_gain(measured, black_scholes::name, scaling_rows, "apart")));
}

void score_costs(scorecard& card, const results& measured) {
  const auto [short_rows, long_rows] = extra_memory_rows;
  const formatter seconds = [](double figure) { return fixed(figure, 2, " s"); };
  card.at_most("a sum over 16 elements", measured.seconds("small_sum"), 50e-9, duration);
  card.at_most("allocations in that sum", measured.counter("small_sum", "allocations"), 0,
               [](double calls) { return fixed(calls, 0); });
  card.at_most("growth of a reduction's memory with its length",
               extra_bytes(measured, long_rows) - extra_bytes(measured, short_rows), 0,
               [](double bytes) { return fixed(bytes, 0, " bytes"); });
  card.at_most("compile time, one pipeline", first_compile_seconds(measured), 3, seconds);
  card.at_most("compile time, each further one", further_compile_seconds(measured), 0.4, seconds);
}

void score_devices(scorecard& card, const results& measured) {
  const char* const sum = filter_map_sum::name;
  card.at_least("OpenCL against Boost.Compute's composed algorithms", device_lead(measured, "opencl", sum, "composed"),
                3, times);
  card.at_least("CUDA, share of copy bandwidth", bandwidth_share(measured, "cuda", sum, plain_copy::name), 0.9,
                percent);
  card.at_least("CUDA against Thrust's `copy_if` then `reduce`", device_lead(measured, "cuda", sum, "composed"), 2,
                times);
  card.at_least("CUDA against a hand-masked `transform_reduce`", device_lead(measured, "cuda", sum, "masked"), 0.97,
                times);
  card.at_least("CUDA against CUB's select", device_lead(measured, "cuda", filter_into::name, "cub"), 1, times);
}

void score_kernels(scorecard& card, const results& measured) {
  constexpr double within_a_twentieth = 1 / 1.05;
  lowest against_pipeline, against_opencl;
  against_pipeline.include(kernel_lead(measured, "in_cache", vector_add::name, "weft_pipeline"), "in cache");
  against_pipeline.include(kernel_lead(measured, "cpu", vector_add::name, "weft_pipeline"), "out of cache");
  card.at_least("vector add against the same pipeline", against_pipeline, within_a_twentieth, times);
  card.at_least("Mandelbrot against ISPC", kernel_lead(measured, "cpu", mandelbrot::name, "ispc"), 1, times);
  card.at_least("n-body against ISPC", kernel_lead(measured, "cpu", n_body::name, "ispc"), 1, times);
  against_opencl.include(lead_over_opencl(measured, histogram::name), "histogram");
  against_opencl.include(lead_over_opencl(measured, matrix_multiply::name), "matrix multiply");
  card.at_least("kernels with barriers on the CPU against OpenCL, lowest", against_opencl, 1, times);
  for (const auto& [device, label] : {std::pair{"opencl", "OpenCL"}, {"cuda", "CUDA"}}) {
    lowest against_hand;
    for (const auto& [name, title] : compared_kernels)
      against_hand.include(kernel_lead(measured, device, name, "by_hand", "weft_unchecked"), title);
    card.at_least(label + std::string(", `unchecked` against hand-written, lowest"), against_hand, within_a_twentieth,
                  times);
  }
}
}  // namespace

void print_targets(const results& measured) {
  scorecard card("Verdicts compare the figures before rounding. The device targets are for the larger input.");
  score_speed(card, measured);
  score_costs(card, measured);
  score_devices(card, measured);
  score_kernels(card, measured);
  card.print();
}
}  // namespace bench
