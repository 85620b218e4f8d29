// A loaded CUDA kernel, and a launch of it in the runtime's terms.
#pragma once

#include <weft/cuda/context.hpp>
#include <weft/cuda/memory.hpp>
#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail::cuda {
/// One binary, whose kernels share its `__device__` variables.
struct library {
  explicit library(const context& on) : owner(&on) {}
  library(const library&) = delete;
  library& operator=(const library&) = delete;
  ~library() {
    if (handle == nullptr) return;
    owner->clean_up([&] {
      failed(cudart().synchronize(owner->stream(lane::main)));  // it may still be running
      const residents::absence alone;
      return cudart().unload(handle);
    });
  }

  const context* owner;
  cudaLibrary_t handle = nullptr;
};

/// Its functions are called within `context::enter`.
struct kernel final : loaded_kernel {
  kernel(std::shared_ptr<const library> in, const std::string& name, const device_facts& facts)
      : home(std::move(in)), serial(++last_serial()) {
    const std::string action = "load kernel " + name;
    home->owner->check(cudart().get_kernel(&entry, home->handle, name.c_str()), action.c_str());
    // Loading is lazy. Asking for the attributes forces it, so that a binary for another device fails here.
    cudaFuncAttributes attributes{};
    home->owner->check(cudart().kernel_attributes(&attributes, entry), action.c_str());
    largest_group = std::min(static_cast<unsigned>(attributes.maxThreadsPerBlock), facts.capabilities.largest_group);
    fixed_shared_bytes = attributes.sharedSizeBytes;
  }

  /// A launch, which points into `values` and `arguments`.
  cudaKernelNodeParams prepare(const device_facts& facts, const launch_shape& shape,
                               std::span<const kernel_argument> arguments, std::vector<void*>& values) const {
    if (fixed_shared_bytes + shape.shared_bytes > facts.fixed_shared_bytes) opt_in(facts);
    // The runtime only reads through these, and takes as many bytes as each parameter has.
    values.resize(arguments.size());
    std::transform(arguments.begin(), arguments.end(), values.begin(),
                   [](const kernel_argument& each) { return const_cast<char*>(bytes_of(each).data()); });
    return {entry,
            {shape.groups[0], shape.groups[1], shape.groups[2]},
            {shape.group_size[0], shape.group_size[1], shape.group_size[2]},
            static_cast<unsigned>(shape.shared_bytes),
            values.data(),
            nullptr};
  }

  void launch(const device_facts& facts, const launch_shape& shape, std::span<const kernel_argument> arguments,
              cudaStream_t on) const {
    std::vector<void*> values;
    const cudaKernelNodeParams call = prepare(facts, shape, arguments, values);
    home->owner->check(
        cudart().launch(call.func, call.gridDim, call.blockDim, call.kernelParams, call.sharedMemBytes, on),
        "launch a kernel");
  }

  static std::span<const char> bytes_of(const kernel_argument& argument) {
    if (argument.memory != nullptr)
      return {reinterpret_cast<const char*>(&static_cast<const block*>(argument.memory)->address), sizeof(void*)};
    return {static_cast<const char*>(argument.bytes != nullptr ? argument.bytes : &argument.value), argument.size};
  }

  std::shared_ptr<const library> home;
  std::uint64_t serial;  ///< since a later kernel may get its address and its handle
  cudaKernel_t entry = nullptr;

 private:
  WEFT_SHARED static std::atomic<std::uint64_t>& last_serial() {
    static constinit std::atomic<std::uint64_t> last = 0;
    return last;
  }

  /// Asks for all the shared memory that there is, so that one thread's launch never lowers the limit of another's.
  void opt_in(const device_facts& facts) const {
    if (has_opted_in_) return;
    const auto bytes = static_cast<int>(facts.capabilities.shared_bytes - fixed_shared_bytes);
    home->owner->check(cudart().set_kernel_attribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                       "give a kernel more shared memory");
    has_opted_in_ = true;
  }

  mutable std::atomic<bool> has_opted_in_ = false;
};
}  // namespace weft::detail::cuda
