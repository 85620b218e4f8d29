#include <weft/weft.hpp>
#ifdef WITH_OPENCL
#include <weft/opencl.hpp>
#endif
#ifdef WITH_CUDA
#include <weft/cuda.hpp>
#endif
#ifdef WITH_VULKAN
#include <weft/vulkan.hpp>
#endif

#include <iostream>

int main() {
  for (const weft::device& device : weft::devices()) {
    const auto total = weft::iota(100).on(device).where([](auto x) { return x % 2 == 1; }).sum();
    std::cout << device.name() << ": " << total << '\n';
    if (total != 2500) return 1;
  }
}
