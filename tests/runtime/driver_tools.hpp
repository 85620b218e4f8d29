// What tests need to talk to a driver directly.
#pragma once

#include <weft/core/error.hpp>
#include <weft/runtime/transfer.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

namespace driver_contract {
using weft::detail::allocation;
using weft::detail::command;
using weft::detail::copy_end;
using weft::detail::driver;
using weft::detail::kernel_argument;
using weft::detail::kernel_source;
using weft::detail::lane;
using weft::detail::launch_shape;
using weft::detail::loaded_kernel;
using weft::detail::memory_kind;

/// The message of the `weft::error` that `action` throws; empty if it returns.
std::string error_of(const auto& action) {
  try {
    action();
  } catch (const weft::error& failure) {
    return failure.what();
  }
  return {};
}

inline bool says(const std::string& message, const std::string& part) {
  return message.find(part) != std::string::npos;
}

template <class T>
std::unique_ptr<allocation> uploaded(driver& device, const std::vector<T>& values) {
  auto memory = device.allocate(values.size() * sizeof(T), weft::detail::memory_kind::device);
  upload(device, *memory, 0, values.data(), values.size() * sizeof(T));
  return memory;
}

template <class T>
std::vector<T> downloaded(driver& device, const allocation& memory, std::size_t count, std::size_t first = 0) {
  std::vector<T> values(count);
  download(device, values.data(), memory, first * sizeof(T), count * sizeof(T));
  return values;
}

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline std::unique_ptr<loaded_kernel> built(driver& device, const kernel_source& source) {
  return device.load(source, device.compile(source));
}

inline void launch(driver& device, const loaded_kernel& kernel, const launch_shape& shape,
                   std::initializer_list<kernel_argument> arguments) {
  device.launch(kernel, shape, {arguments.begin(), arguments.size()});
}

inline void launch(driver& device, const loaded_kernel& kernel, unsigned groups, unsigned group_size,
                   std::initializer_list<kernel_argument> arguments) {
  launch(device, kernel, {{groups, 1, 1}, {group_size, 1, 1}}, arguments);
}

inline constexpr unsigned group = 64;

enum class sizing { fixed, any };

/// A kernel in either dialect, for groups of `group` threads unless `size` frees it. One that has SIZED_PARAMETER after
/// its parameters and SIZED_DECLARATION in its body finds the shared memory of its launch in `sized`.
inline kernel_source source_for(const driver& device, const std::string& parameters, const std::string& body,
                                sizing size = sizing::fixed) {
  const char* const cuda = R"(
#define GLOBAL
#define SHARED __shared__
#define SIZED_PARAMETER
#define SIZED_DECLARATION extern __shared__ int sized[]
#define BARRIER __syncthreads()
#define ALONG(v, axis) (axis == 0 ? v.x : axis == 1 ? v.y : v.z)
#define THREAD(axis) ALONG(threadIdx, axis)
#define THREADS(axis) ALONG(blockDim, axis)
#define GROUP(axis) ALONG(blockIdx, axis)
#define GROUPS(axis) ALONG(gridDim, axis)
#define FIXED __launch_bounds__(64)
extern "C" __global__ void )";
  const char* const opencl = R"(
#pragma OPENCL FP_CONTRACT OFF
#define GLOBAL __global
#define SHARED __local
#define SIZED_PARAMETER , __local int* sized
#define SIZED_DECLARATION
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD get_local_id
#define THREADS get_local_size
#define GROUP get_group_id
#define GROUPS get_num_groups
#define FIXED __attribute__((reqd_work_group_size(64, 1, 1)))
__kernel void )";
  return {weft::detail::concat("#define LOCAL_ID THREAD(0)\n#define GLOBAL_ID (GROUP(0) * THREADS(0) + THREAD(0))",
                               device.facts().language == weft::dialect::cuda ? cuda : opencl,
                               size == sizing::fixed ? "FIXED " : "", "work(", parameters, ") {\n", body, "\n}\n"),
          "work"};
}

inline kernel_source adding(const driver& device) {
  return source_for(device, "GLOBAL int* a, int step", "a[GLOBAL_ID] += step;");
}

inline command adding_command(const loaded_kernel& kernel, const allocation& memory, int step, unsigned groups = 1) {
  return {
      &kernel, {{groups, 1, 1}, {group, 1, 1}}, {{&memory}, {nullptr, static_cast<std::uint64_t>(step), sizeof step}}};
}

inline void launch(driver& device, const command& given) { device.launch(*given.kernel, given.shape, given.arguments); }

inline bool adds(driver& device, const loaded_kernel& kernel, int step) {
  const auto memory = uploaded(device, counting(group));
  launch(device, kernel, 1, group, {{memory.get()}, {nullptr, static_cast<std::uint64_t>(step), sizeof step}});
  return downloaded<int>(device, *memory, group) == counting(group, step);
}
}  // namespace driver_contract
