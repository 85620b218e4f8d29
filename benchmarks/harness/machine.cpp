#include "harness/machine.hpp"

#include <weft/weft.hpp>
#ifdef WEFT_BENCHMARK_OPENCL
#include <weft/opencl.hpp>
#endif
#ifdef WEFT_BENCHMARK_CUDA
#include <weft/cuda.hpp>
#endif

namespace bench {
std::optional<std::string> describe(const std::string& device) {
  for (const weft::device& present : weft::devices())
    if (present.name().starts_with(device)) return std::string(weft::device(device).description());
  return std::nullopt;
}

void use(threading mode) {
  auto& settings = weft::detail::cpu::settings();
  settings.threads = mode.threads;
  settings.parallel_work = mode.forced ? 0 : weft::detail::cpu::default_parallel_work;
}

unsigned thread_count() { return weft::detail::cpu::thread_pool::instance().size(); }
}  // namespace bench
