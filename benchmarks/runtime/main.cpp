// Times queues, graphs and the pool on each device. `--check` only checks their answers.
#include <iostream>
#include <string_view>

#include "harness/machine.hpp"
#include "runtime/race.hpp"

int main(int argc, char** argv) try {
  const bool only_checks = argc == 2 && std::string_view(argv[1]) == "--check";
  if (argc != (only_checks ? 2 : 1)) throw std::runtime_error("usage: weft_runtime_benchmarks [--check]");
  bench::scorecard card("Medians of runs that take turns.");
  for (const char* device : {"cpu", "opencl", "cuda"}) {
    const auto description = bench::describe(device);
    std::cout << device << ": " << description.value_or("absent") << '\n';
    if (!description) continue;
    bench::time_chain(card, device, only_checks);
    bench::count_allocations(card, device);
    bench::time_graph(card, device, only_checks);
  }
  if (!only_checks) card.print();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
