#include <array>

#include "harness/suite.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {
void for_each_kernel(auto action) {
  [&]<workload... Work>(Work...) { (action.template operator()<Work>(), ...); }(
      vector_add{}, histogram{}, matrix_multiply{}, n_body{}, mandelbrot{}, blur{});
}

template <workload Work>
void add_kernel(const contender<Work>& who, const std::string& place, std::size_t size, threading mode) {
  add_contender(path("kernels", place, Work::name, who.name), who, size, mode)->MinTime(seconds_per_long_repetition);
}
}  // namespace

void register_kernels() {
  for_each_kernel([]<workload Work> {
    for (const contender<Work>& who : contenders<Work>()) {
      if (!describe(who.device)) continue;
      add_kernel(who, who.device, who.device == "cuda" ? Work::gpu_size : Work::size, one_thread);
      if (who.device == "cpu" && who.name == "weft") add_kernel(who, "threads", Work::size, all_threads);
    }
  });
  for (const contender<vector_add>& who : contenders<vector_add>())
    if (who.device == "cpu") add_kernel(who, "in_cache", vector_add::in_cache_size, one_thread);
}

std::size_t check_kernels() {
  std::size_t checks = 0;
  for_each_kernel(
      [&]<workload Work> { checks += check_contenders<Work>(std::array<std::size_t, 2>{3, Work::awkward_size}); });
  return checks;
}
}  // namespace bench
