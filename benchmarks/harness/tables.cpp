#include "harness/figures.hpp"
#include "harness/kernel_figures.hpp"
#include "harness/markdown.hpp"
#include "harness/report.hpp"

namespace bench {
namespace {
std::string amount(footprint size) {
  const auto bytes = static_cast<double>(size.bytes);
  return bytes < 1e6 ? fixed(bytes / 1024, 0, " KiB") : fixed(bytes / 1e6, 0, " MB");
}

void print_peers(const results& measured, const std::string& title, footprint size) {
  table peers(
      title,
      "Inputs and outputs take " + amount(size) + ". A ratio is weft's speed over that of the peer's fastest variant.",
      {"workload", "weft", "plain loop", "Eigen", "range-v3", "ISPC", "fastest peer"});
  const auto add = [&](const char* label, const char* workload, const char* ours) {
    const double seconds = measured.seconds(path("cpu", workload, size.name, ours));
    table::row cells{label, duration(seconds)};
    for (const char* peer : cpu_peers)
      cells.push_back(times(measured.seconds(path("cpu", workload, size.name, peer)) / seconds));
    cells.push_back(times(lead(measured, workload, size, ours)));
    peers.add(cells);
  };
  for (const compared_workload& each : compared_workloads) add(each.title, each.name, "weft");
  peers.add({"geometric mean of the above", blank, blank, blank, blank, blank, times(mean_lead(measured, size))});
  add("Black-Scholes, default", black_scholes::name, "weft_default");
  peers.add({"a plain read of as many bytes", duration(measured.seconds(path("cpu", plain_read::name, size.name))),
             blank, blank, blank, blank, blank});
  peers.print();
}

void print_bandwidth(const results& measured) {
  table rates("Bandwidth on one thread",
              "Bytes read and written. A reduction is set against the read, and a workload that writes against the "
              "faster copy.",
              {"workload", "bandwidth", "of the baseline"});
  rates.add({"plain read", rate(bandwidth(measured, "cpu", plain_read::name)), blank});
  rates.add({"plain copy, a loop", rate(bandwidth(measured, "cpu", plain_copy::name, "loop")), blank});
  rates.add({"plain copy, `memcpy`", rate(bandwidth(measured, "cpu", plain_copy::name, "memcpy")), blank});
  for (const compared_workload& each : compared_workloads)
    rates.add({each.title, rate(bandwidth(measured, "cpu", each.name, "weft")),
               percent(bandwidth_share(measured, "cpu", each.name, each.baseline))});
  rates.print();
}

void print_sweep(const results& measured, const std::string& title, const char* workload) {
  table sweep("Two threads: " + title,
              "Speed over one thread's: with threads forced at every size, and with weft deciding.",
              {"rows", "one thread", "two, forced", "two, weft decides"});
  for (std::size_t rows = sweep_first_rows; rows <= sweep_last_rows; rows *= 2)
    sweep.add({std::to_string(rows), duration(measured.seconds(path("threads", workload, rows, "one"))),
               times(thread_gain(measured, workload, rows, "forced")),
               times(thread_gain(measured, workload, rows, "two"))});
  sweep.print();
}

void print_opencl(const results& measured) {
  table peers("OpenCL: filter-map-sum",
              "The data is already on the device. A ratio is weft's speed over Boost.Compute's.",
              {"input", "weft", "`copy_if`, `transform`, `reduce`", "hand-masked `transform_reduce`"});
  for (const footprint size : {in_cache, out_of_cache()})
    peers.add({amount(size), duration(measured.seconds(path("opencl", filter_map_sum::name, size.name, "weft"))),
               times(device_lead(measured, "opencl", filter_map_sum::name, "composed", size)),
               times(device_lead(measured, "opencl", filter_map_sum::name, "masked", size))});
  peers.print();
}

void print_cuda(const results& measured) {
  table peers("CUDA",
              "The data is already on the GPU. A ratio is weft's speed over the peer's; the masked peer is the faster "
              "of Thrust and CUB.",
              {"workload", "time", "Thrust `copy_if`, `reduce`", "hand-masked `transform_reduce`", "CUB select"});
  for (const footprint size : {in_cache, out_of_cache("cuda")}) {
    const auto add = [&](const std::string& label, const char* workload, const char* library) {
      table::row cells{label + ", " + amount(size),
                       duration(measured.seconds(path("cuda", workload, size.name, library)))};
      for (const char* peer : {"composed", "masked", "cub"})
        cells.push_back(times(device_lead(measured, "cuda", workload, peer, size)));
      peers.add(cells);
    };
    add("filter-map-sum", filter_map_sum::name, "weft");
    add("filter into an array", filter_into::name, "weft");
    add("`cudaMemcpy` on the device", plain_copy::name, "memcpy");
  }
  peers.print();
}

void print_cpu_kernels(const results& measured) {
  table peers(
      "Kernels on the CPU",
      "A ratio is weft's speed, with its checks, over the other's. The last has all threads, and the others one.",
      {"kernel", "weft", "`unchecked`", "pipeline", "plain loop", "ISPC", "OpenCL by hand"});
  const auto add = [&](const char* title, const char* place, const char* kernel, double over_opencl) {
    table::row cells{title, duration(kernel_seconds(measured, place, kernel, "weft"))};
    for (const char* peer : {"weft_unchecked", "weft_pipeline", "loop", "ispc"})
      cells.push_back(times(kernel_lead(measured, place, kernel, peer)));
    cells.push_back(times(over_opencl));
    peers.add(cells);
  };
  add("vector add, in cache", "in_cache", vector_add::name, unmeasured);
  for (const auto& [name, title] : compared_kernels) add(title, "cpu", name, lead_over_opencl(measured, name));
  peers.print();
}

void print_device_kernels(const results& measured, const std::string& title, const char* device) {
  table peers("Kernels on " + title, "A ratio is the generated kernel's speed over the hand-written one's.",
              {"kernel", "by hand", "`unchecked`", "with checks"});
  for (const auto& [name, label] : compared_kernels)
    peers.add({label, duration(kernel_seconds(measured, device, name, "by_hand")),
               times(kernel_lead(measured, device, name, "by_hand", "weft_unchecked")),
               times(kernel_lead(measured, device, name, "by_hand"))});
  peers.print();
}

void print_costs(const results& measured) {
  table costs("Fixed costs",
              "Memory is what one call asks of `operator new`, with all threads allowed. Compile times are at `-O2`.",
              {"measure", "figure"});
  costs.add({"a sum over 16 floats", duration(measured.seconds("small_sum"))});
  costs.add({"allocations in that sum", fixed(measured.counter("small_sum", "allocations"), 0)});
  for (const std::size_t rows : extra_memory_rows)
    costs.add({"memory for filter-map-sum over " + std::to_string(rows) + " rows",
               fixed(extra_bytes(measured, rows), 0, " bytes")});
  costs.add({"compiling only weft's dependencies", duration(measured.seconds(path("compile_time", "dependencies")))});
  costs.add({"compiling a file with one pipeline", duration(first_compile_seconds(measured))});
  costs.add(
      {"the same with only `<weft/query.hpp>`", duration(measured.seconds(path("compile_time", "query_header")))});
  costs.add({"each of five further pipelines", fixed(further_compile_seconds(measured), 2, " s")});
  costs.add(
      {"a file with a kernel of 500 operations", duration(measured.seconds(path("compile_time", "long_kernel")))});
  costs.print();
}
}  // namespace

void print_tables(const results& measured) {
  print_peers(measured, "One thread, in cache", in_cache);
  print_peers(measured, "One thread, out of cache", out_of_cache());
  print_bandwidth(measured);
  print_sweep(measured, "filter-map-sum", filter_map_sum::name);
  print_sweep(measured, "Black-Scholes, `fast_math`", black_scholes::name);
  print_opencl(measured);
  print_cuda(measured);
  print_cpu_kernels(measured);
  print_device_kernels(measured, "OpenCL", "opencl");
  print_device_kernels(measured, "CUDA", "cuda");
  print_costs(measured);
}

void print_times(const results& measured) {
  table all("Every benchmark", "The best time of one call.", {"benchmark", "time"});
  for (const auto& [name, seconds] : measured.all_seconds()) all.add({name, duration(seconds)});
  all.print();
}
}  // namespace bench
