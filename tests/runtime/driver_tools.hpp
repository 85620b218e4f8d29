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

/// GLSL has no parameters and no pointers. Each parameter is a slot of the push constants, and a macro gives its name.
inline kernel_source glsl_for(std::string parameters, std::string body, sizing size) {
  using weft::detail::concat;
  std::string text =
      concat(R"(#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(buffer_reference, buffer_reference_align = 4) buffer ints { int at[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer floats { float at[]; };
layout(constant_id = 3) const int sized_bytes = 4;
#define SIZED_DECLARATION
#define BARRIER barrier()
#define PRECISE precise
#define INT(x) int(x)
#define THREAD(axis) int(gl_LocalInvocationID[axis])
#define THREADS(axis) int(gl_WorkGroupSize[axis])
#define GROUP(axis) int(gl_WorkGroupID[axis])
#define GROUPS(axis) int(gl_NumWorkGroups[axis])
#define LOCAL_ID THREAD(0)
#define GLOBAL_ID (GROUP(0) * THREADS(0) + THREAD(0))
)",
             size == sizing::fixed ? "layout(local_size_x = 64) in;\n"
                                   : "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;\n");
  if (const std::size_t at = parameters.find(" SIZED_PARAMETER"); at != std::string::npos)
    parameters.erase(at), text += "shared int sized[sized_bytes / 4];\n";
  if (const std::size_t at = body.find("SHARED"); at != std::string::npos) {
    const std::size_t length = body.find(';', at) + 1 - at;
    text += concat("shared", body.substr(at + 6, length - 6), "\n");
    body.erase(at, length);
  }
  std::string slots, names;
  for (std::size_t start = 0, end = 0, index = 0; end != std::string::npos; start = end + 2, ++index) {
    const std::string one = parameters.substr(start, (end = parameters.find(", ", start)) - start);
    const std::string slot = concat("slot", index);
    const bool is_array = says(one, "*"), is_float = says(one, "float");
    const char* const type = is_array            ? (is_float ? "floats" : "ints")
                             : is_float          ? "float"
                             : says(one, "long") ? "int64_t"
                                                 : "int";
    const char* const narrowed = says(one, "char") ? "int8_t" : says(one, "short") ? "int16_t" : type;
    slots += concat("  layout(offset = ", 8 * index, ") ", type, " ", slot, ";\n");
    names += concat("#define ", one.substr(one.rfind(' ') + 1), " ",
                    is_array ? slot + ".at" : concat(narrowed, "(", slot, ")"), "\n");
  }
  return {
      concat(text, "layout(push_constant) uniform slots {\n", slots, "};\n", names, "void main() {\n", body, "\n}\n"),
      "work"};
}

/// A kernel in any dialect, for groups of `group` threads unless `size` frees it. One that has SIZED_PARAMETER after
/// its parameters and SIZED_DECLARATION in its body finds the shared memory of its launch in `sized`.
inline kernel_source source_for(const driver& device, const std::string& parameters, const std::string& body,
                                sizing size = sizing::fixed) {
  if (device.facts().language == weft::dialect::vulkan) return glsl_for(parameters, body, size);
  const char* const cuda = R"(
#define PRECISE
#define INT(x) (int)(x)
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
#define PRECISE
#define INT(x) (int)(x)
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
