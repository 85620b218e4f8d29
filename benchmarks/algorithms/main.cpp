// Times the algorithms beside their peers. `--check` only checks their answers.
#include <iostream>
#include <map>
#include <string_view>

#include "algorithms/peers.hpp"
#include "algorithms/suite.hpp"
#include "harness/machine.hpp"

int main(int argc, char** argv) try {
  const std::map<std::string_view, void (*)(bench::algorithm_suite&)> parts{
      {"loops", bench::time_loops}, {"matmul", bench::time_products}, {"memory", bench::time_memory_bound}};
  const std::string_view choice = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && choice != "--check" && !parts.contains(choice))) {
    std::string usage = "usage: weft_algorithm_benchmarks [--check";
    for (const auto& [name, part] : parts) (usage += " | ") += name;
    throw std::runtime_error(usage + "]");
  }
  bench::algorithm_suite suite{.only_checks = choice == "--check"};
  std::cout << "cpu: " << weft::device("cpu").description() << '\n';
  if (!suite.only_checks) std::cout << "OpenBLAS's kernels: " << bench::peers::openblas_kernels() << '\n';
  for (const auto& [name, part] : parts) {
    bench::use(bench::one_thread);
    bench::peers::use_openblas_threads(1);
    if (name == choice || !parts.contains(choice)) part(suite);
  }
  if (!suite.only_checks) suite.targets.print(), suite.others.print();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
