// A back end joins the whole program when any one file includes its header, so the other files need not compile it.
#ifdef WITH_OPENCL
#include <weft/opencl.hpp>
#endif
#ifdef WITH_CUDA
#include <weft/cuda.hpp>
#endif
#ifdef WITH_VULKAN
#include <weft/vulkan.hpp>
#endif
