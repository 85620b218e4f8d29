// A loaded OpenCL kernel, and a launch of it.
#pragma once

#include <weft/opencl/memory.hpp>

#include <array>
#include <mutex>
#include <set>
#include <span>

namespace weft::detail::opencl {
struct kernel final : loaded_kernel {
  explicit kernel(context& on) : owner(&on) {}
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  ~kernel() override {
    if (entry != nullptr) owner->clean_up([&] { clReleaseKernel(entry); });
  }

  /// Under its mutex.
  cl_int enqueue(const launch_shape& shape, std::span<const kernel_argument> arguments, cl_command_queue queue,
                 cl_event* event) const {
    cl_uint index = 0;
    for (const kernel_argument& each : arguments) {
      const void* const value = each.is_shared ? nullptr : each.bytes != nullptr ? each.bytes : &each.value;
      check(each.memory != nullptr ? block_of(*each.memory).set_as_argument(entry, index)
                                   : clSetKernelArg(entry, index, each.size, value),
            "clSetKernelArg");
      ++index;
    }
    if (shape.shared_bytes != 0) check(clSetKernelArg(entry, index, shape.shared_bytes, nullptr), "clSetKernelArg");
    const std::size_t group[] = {shape.group_size[0], shape.group_size[1], shape.group_size[2]};
    const std::size_t grid[] = {group[0] * shape.groups[0], group[1] * shape.groups[1], group[2] * shape.groups[2]};
    return clEnqueueNDRangeKernel(queue, entry, 3, nullptr, grid, group, 0, nullptr, event);
  }

  context* owner;
  cl_kernel entry = nullptr;
  mutable std::mutex mutex;  ///< its arguments are shared state until it is enqueued
  mutable std::set<std::array<unsigned, 3>> group_sizes_run;
};
}  // namespace weft::detail::opencl
