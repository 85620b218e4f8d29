// Measures weft beside its peers and prints Markdown tables. A wrong result fails the run; a missed target does not.
#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "harness/machine.hpp"
#include "harness/report.hpp"
#include "harness/suite.hpp"

namespace {
void print_help() {
  std::cout << "weft_benchmarks [--check] [--times] [options of Google Benchmark]\n"
               "  --check   only verify every implementation's results, on small inputs\n"
               "  --times   also list the time of every variant\n"
               "For a part of the tables, try --benchmark_filter=cpu/triad/in_cache; --benchmark_list_tests gives the "
               "names.\n\n";
  benchmark::PrintDefaultHelp();
}

void print_setting() {
  for (const char* device : {"cpu", "opencl", "cuda"})
    std::cout << "- " << device << ": "
              << bench::describe(device).value_or("skipped, since there is no such device here") << '\n';
  std::cout << "- compiler: " WEFT_BENCHMARK_COMPILER "; weft at `-O2`, the peers at `" WEFT_BENCHMARK_PEER_FLAGS "`\n";
  if (const std::string_view absent = WEFT_BENCHMARK_ABSENT_PEERS; !absent.empty())
    std::cout << "- peers skipped, since the build did not find them: " << absent << '\n';
  std::cout.flush();
}

int run(std::vector<char*> arguments) {
  const auto take = [&](std::string_view option) { return std::erase(arguments, option) > 0; };
  const bool check_only = take("--check"), list_times = take("--times");

  // Repetitions in random order spread a slow spell over all benchmarks. These come first so that the user's win.
  std::string interleave = "--benchmark_enable_random_interleaving=true", repeat = "--benchmark_repetitions=11";
  arguments.insert(arguments.begin() + 1, {interleave.data(), repeat.data()});
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  benchmark::Initialize(&count, arguments.data(), print_help);
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

  print_setting();
  if (check_only) {
    const std::size_t checks = bench::check_suite();
    std::cout << '\n' << checks << " results match the reference.\n";
    return 0;
  }

  bench::register_suite();
  bench::results measured;
  if (benchmark::RunSpecifiedBenchmarks(&measured) == 0) return 2;
  if (measured.all_seconds().empty()) return 0;  // the names were only listed
  if (list_times) bench::print_times(measured);
  bench::print_tables(measured);
  bench::print_targets(measured);
  return 0;
}
}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv, argv + argc});
  } catch (const std::exception& failure) {
    std::cerr << "weft_benchmarks: " << failure.what() << '\n';
    return 1;
  }
}
