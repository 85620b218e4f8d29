// Runs a few lines of CUDA on the stand-in's first device.
#pragma once

#include <string>
#include <vector>

#include "../runtime/driver_tools.hpp"
#include "devices.hpp"

namespace cuda_tests {
using namespace driver_contract;

inline const launch_shape one_group{.group_size = {group, 1, 1}};

/// In `body`, `t` is the thread's number in its block, and `one` is a 1 that the compilers cannot see.
inline kernel_source kernel_of(const std::string& body) {
  return {R"(
template <class T, int N> struct alignas(sizeof(T) * N) wide { T at[N]; };
static __device__ const short squares[4] = {0, 1, 4, 9};
extern __shared__ unsigned long long weft_shared[];
__device__ __forceinline__ float quick(float x) { return __expf(x) + __logf(x + 1); }
template <class T> __device__ __noinline__ T every(T x) {
  return fabs(-x) + floor(x) + ceil(x) + trunc(x) + rint(x) + sqrt(x) + fma(x, x, x) + pow(x, x) + exp(x - 1) + log(x) +
         sin(x - 1) + cos(x - 1) + tanh(x - 1) + erf(x - 1);
}
extern "C" __global__ void work(int* a, int one) {
  const int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
)" + body + "\n}\n",
          "work"};
}

/// What `body` leaves in an array that counted from 0 to 63.
inline std::vector<int> result_of(const std::string& body, const launch_shape& shape = one_group) {
  driver& device = *found().drivers.at(0);
  const auto memory = uploaded(device, counting(group));
  const auto kernel = built(device, kernel_of(body));
  launch(device, *kernel, shape, {{memory.get()}, {nullptr, 1, sizeof(int)}});
  try {
    return downloaded<int>(device, *memory, group);
  } catch (const weft::error&) {
    recover();
    device.wait(weft::detail::lane::main);
    throw;
  }
}

inline std::string fault_of(const std::string& body, const launch_shape& shape = one_group) {
  return error_of([&] { result_of(body, shape); });
}
}  // namespace cuda_tests
