// Runs a random kernel on a back end and through the interpreter, and compares what they store and how they fault.
#pragma once

#include <vector>

#include "kernel_tables.hpp"
#include "table_kernel.hpp"

namespace tests {
/// WEFT_TEST_SEEDS asks for more kernels than the usual few.
inline bits seed_count(bits usual) {
  const std::string asked = weft::detail::environment("WEFT_TEST_SEEDS");
  return asked.empty() ? usual : std::stoul(asked);
}

template <class T>
std::vector<T> small_numbers(std::size_t count, dice& source) {
  std::vector<T> all(count);
  for (T& each : all) each = static_cast<T>(static_cast<int>(source.below(90)) - 20);
  return all;
}

/// Gives the number of launches that faulted, as both sides agree.
inline std::size_t check_random_kernel(ir::table_view recorded, layout threads, bool unchecked,
                                       table_kernel::cpu_loop on_cpu = nullptr,
                                       decltype(on_each_level)* repeat = on_each_level) {
  REQUIRE(ir::collectives_converge(ir::with_requirements(recorded)));
  const table_kernel kernel({"trial", random_signature::parameters, {}, recorded, {}}, unchecked, on_cpu);
  // PoCL builds a kernel again for each size of group.
  const weft::grid grids[][2] = {{weft::grid(3), weft::grid(331)},
                                 {weft::grid(5, 2), weft::grid(111, 3)},
                                 {weft::grid(21, 2).group(21, 2), weft::grid(63, 4).group(21, 2)}};
  constexpr int most_threads = 335;
  std::size_t faults = 0;
  dice source(recorded.size());
  for (const weft::grid& grid : grids[static_cast<std::size_t>(threads)])
    for (const int first_unguarded : {most_threads, unchecked ? most_threads : 2, unchecked ? most_threads : 150}) {
      const auto a = small_numbers<int>(most_threads + 8, source);
      const auto b = small_numbers<float>(most_threads + 8, source);
      const auto c = small_numbers<std::int16_t>(most_threads + 8, source);
      auto x = small_numbers<int>(most_threads, source), bins = small_numbers<int>(random_bins, source);
      auto y = small_numbers<float>(most_threads, source);
      auto z = small_numbers<std::int64_t>(most_threads, source);
      auto w = small_numbers<std::uint8_t>(most_threads, source);
      const auto number = static_cast<int>(source.below(12)) - 2;
      std::size_t faulted = 0;
      repeat([&] {
        const auto report =
            kernel.validate(grid, a, b, c, x, y, z, w, bins, number, first_unguarded, weft::matrix(a, 5, 60, 64));
        INFO(report);
        faulted = report.count(weft::issue_kind::fault);
        CHECK(report.devices.size() == 1);
        CHECK(report.issues.size() == faulted + report.count(weft::issue_kind::overflow));
        if (first_unguarded == most_threads) CHECK(faulted == 0);
      });
      faults += faulted != 0 ? 1 : 0;
    }
  return faults;
}
}  // namespace tests
