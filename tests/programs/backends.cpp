#ifdef WITH_OPENCL
#include <weft/opencl.hpp>
#endif
#ifdef WITH_CUDA
#include <weft/cuda.hpp>
#endif
#ifdef WITH_VULKAN
#include <weft/vulkan.hpp>
#endif

#include "work.hpp"

void work::enable_backends() {
#ifdef WITH_OPENCL
  weft::opencl::enable();
#endif
#ifdef WITH_CUDA
  weft::cuda::enable();
#endif
#ifdef WITH_VULKAN
  weft::vulkan::enable();
#endif
}
