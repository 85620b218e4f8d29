// Hand-written source that serves for either language.
#pragma once

#include <weft/program.hpp>

#include <string>
#include <vector>

#include "harness.hpp"

namespace tests {
/// Decorates a test of hand-written source, which Vulkan refuses.
inline doctest::skip programs_only() { return {is_run_on("cpu") || is_run_on("vulkan")}; }

inline weft::dialect language_of(weft::device target) {
  return weft::detail::driver_of(target, "a test").facts().language;
}

inline std::string source_for(weft::device target, const std::string& kernels) {
  const char* const cuda = R"(
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define ALONG(v, axis) (axis == 0 ? v.x : axis == 1 ? v.y : v.z)
#define THREAD(axis) ALONG(threadIdx, axis)
#define THREADS(axis) ALONG(blockDim, axis)
#define ID(axis) (ALONG(blockIdx, axis) * THREADS(axis) + THREAD(axis))
#define SIZE(axis) (ALONG(gridDim, axis) * THREADS(axis))
#define BARRIER __syncthreads()
#define LOCAL_PARAMETER
#define LOCAL_DECLARATION extern __shared__ int room[]
)";
  const char* const opencl = R"(
#define KERNEL kernel void
#define GLOBAL global
#define THREAD get_local_id
#define THREADS get_local_size
#define ID get_global_id
#define SIZE get_global_size
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_PARAMETER , local int* room
#define LOCAL_DECLARATION
)";
  return (language_of(target) == weft::dialect::cuda ? cuda : opencl) + kernels;
}

/// It takes an array of `int`, and what to add to each.
inline weft::program_kernel adder_on(weft::device target) {
  return weft::program(target, source_for(target, "KERNEL add(GLOBAL int* a, int by) { a[ID(0)] += by; }"))
      .kernel("add");
}

template <class Elements>
std::vector<typename Elements::value_type> values_of(const Elements& elements) {
  const auto values = elements.read();
  return {values.begin(), values.end()};
}
}  // namespace tests
