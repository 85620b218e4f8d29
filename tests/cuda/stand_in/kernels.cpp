// The stand-in runtime's loading and launching of kernels.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <string_view>

#include "image.hpp"
#include "machine.hpp"

using namespace stand_in;

namespace {
/// Its address is the handle of the library and of its one kernel.
struct library {
  image_header header;
  std::unique_ptr<void, int (*)(void*)> code;
  const kernel_description* kernel;
  std::map<const device*, std::size_t> requested_shared_bytes{};

  /// The most shared memory that a launch may ask for.
  [[nodiscard]] std::size_t shared_limit_on(const device& target) const {
    const auto requested = requested_shared_bytes.find(&target);
    return requested != requested_shared_bytes.end() ? requested->second
                                                     : plain_shared_bytes - kernel->fixed_shared_bytes;
  }

  [[nodiscard]] bool runs_on(const device& target) const {
    const bool is_same_family = header.architecture / 10 == target.capability / 10;
    return header.architecture <= target.capability && (header.is_virtual != 0 || is_same_family);
  }
};

std::map<const void*, std::shared_ptr<library>>& loaded() {
  static auto* const all = new std::map<const void*, std::shared_ptr<library>>;
  return *all;
}

cudaError_t check_kernel(const void* handle) {
  if (!loaded().contains(handle)) return cudaErrorInvalidDeviceFunction;
  const library& own = *loaded().at(handle);
  // NVRTC refuses this for a cubin, but leaves PTX to the driver.
  if (own.kernel->fixed_shared_bytes > plain_shared_bytes) return cudaErrorInvalidPtx;
  return own.runs_on(current_device()) ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}

bool fits(dim3 size, const std::array<unsigned, 3>& limit) {
  return std::min({size.x, size.y, size.z}) != 0 && size.x <= limit[0] && size.y <= limit[1] && size.z <= limit[2];
}

fault run_on(const device& owner, grid work) {
  for (unsigned index = 0; index < work.kernel->parameter_count; ++index) {
    if (!work.kernel->parameters[index].is_pointer) continue;
    work.arrays.push_back(owner.allocation_at(std::bit_cast<const void*>(work.arguments[index])));
  }
  return run(work);
}
}  // namespace

cudaError_t cudaLibraryLoadData(cudaLibrary_t* handle, const void* image, cudaJitOption* /*jit_options*/,
                                void** /*jit_values*/, unsigned jit_count, cudaLibraryOption* /*options*/,
                                void** /*values*/, unsigned option_count) {
  return call([&] {
    if (jit_count != 0 || option_count != 0) return cudaErrorNotSupported;
    image_header header;
    if (std::strncmp(static_cast<const char*>(image), reinterpret_cast<const char*>(&header.magic),
                     sizeof header.magic) != 0) {
      return cudaErrorInvalidKernelImage;
    }
    std::memcpy(&header, image, sizeof header);
    const scratch_folder folder;
    std::ofstream(folder / "kernel.so", std::ios::binary)
        .write(static_cast<const char*>(image) + sizeof header, static_cast<std::streamsize>(header.size));
    void* const code = dlopen((folder / "kernel.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (code == nullptr) return cudaErrorInvalidKernelImage;
    const auto* const kernel = static_cast<const kernel_description*>(dlsym(code, "stand_in_kernel"));
    const auto made = std::make_shared<library>(library{header, {code, dlclose}, kernel});
    loaded()[made.get()] = made;
    *handle = reinterpret_cast<cudaLibrary_t>(made.get());
    return cudaSuccess;
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t handle) {
  return call([&] { return loaded().erase(handle) != 0 ? cudaSuccess : cudaErrorInvalidValue; });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t handle, const char* name) {
  return call([&] {
    if (!loaded().contains(handle)) return cudaErrorInvalidResourceHandle;
    if (std::string_view(name) != loaded().at(handle)->kernel->name) return cudaErrorSymbolNotFound;
    *kernel = reinterpret_cast<cudaKernel_t>(handle);
    return cudaSuccess;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* handle) {
  return call([&] {
    if (const cudaError_t status = check_kernel(handle); status != cudaSuccess) return status;
    const library& own = *loaded().at(handle);
    *attributes = {};
    attributes->maxThreadsPerBlock = static_cast<int>(std::min(own.kernel->largest_block, largest_block));
    attributes->sharedSizeBytes = own.kernel->fixed_shared_bytes;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(own.shared_limit_on(current_device()));
    return cudaSuccess;
  });
}

cudaError_t cudaFuncSetAttribute(const void* handle, cudaFuncAttribute attribute, int value) {
  return call([&] {
    if (const cudaError_t status = check_kernel(handle); status != cudaSuccess) return status;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaErrorNotSupported;
    library& own = *loaded().at(handle);
    const auto bytes = static_cast<std::size_t>(value);
    if (value < 0 || own.kernel->fixed_shared_bytes + bytes > current_device().shared_bytes)
      return cudaErrorInvalidValue;
    own.requested_shared_bytes[&current_device()] = bytes;
    return cudaSuccess;
  });
}

cudaError_t cudaLaunchKernel(const void* handle, dim3 blocks, dim3 threads, void** arguments, std::size_t shared_bytes,
                             cudaStream_t stream) {
  return call_on(stream, [&](device& owner) {
    if (const cudaError_t status = check_kernel(handle); status != cudaSuccess) return status;
    const library& own = *loaded().at(handle);
    const kernel_description& kernel = *own.kernel;
    grid work{&kernel, {blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, shared_bytes, {}, {}};
    if (!fits(blocks, largest_grid_size) || !fits(threads, largest_block_size) ||
        volume_of(work.threads) > largest_block)
      return cudaErrorInvalidConfiguration;
    if (volume_of(work.threads) > kernel.largest_block || shared_bytes > own.shared_limit_on(owner))
      return cudaErrorInvalidValue;

    for (unsigned index = 0; index < kernel.parameter_count; ++index) {
      std::memcpy(&work.arguments.emplace_back(), arguments[index], kernel.parameters[index].size);
    }
    owner.pending.emplace_back([&owner, work, code = std::weak_ptr(loaded().at(handle))] {
      return code.expired() ? fault{cudaErrorLaunchFailure, "a kernel was unloaded before it had run"}
                            : run_on(owner, work);
    });
    return cudaSuccess;
  });
}
