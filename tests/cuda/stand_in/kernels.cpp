// The stand-in runtime's loading and launching of kernels.
#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "image.hpp"
#include "machine.hpp"

using namespace stand_in;

namespace {
/// Its address is the handle of the library and of its one kernel.
struct library {
  image_header header;
  std::unique_ptr<void, int (*)(void*)> code;
  const kernel_description* kernel;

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
  return loaded().at(handle)->runs_on(current_device()) ? cudaSuccess : cudaErrorNoKernelImageForDevice;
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
    *attributes = {};
    attributes->maxThreadsPerBlock =
        static_cast<int>(std::min(loaded().at(handle)->kernel->largest_block, largest_block));
    return cudaSuccess;
  });
}

cudaError_t cudaFuncSetAttribute(const void* /*handle*/, cudaFuncAttribute /*attribute*/, int /*value*/) {
  return call([] { return cudaErrorNotSupported; });
}

cudaError_t cudaLaunchKernel(const void* handle, dim3 blocks, dim3 threads, void** arguments, std::size_t shared_bytes,
                             cudaStream_t stream) {
  return call_on(stream, [&](device& owner) {
    if (const cudaError_t status = check_kernel(handle); status != cudaSuccess) return status;
    if (blocks.y != 1 || blocks.z != 1 || threads.y != 1 || threads.z != 1 || shared_bytes != 0)
      return cudaErrorNotSupported;
    if (blocks.x == 0 || !std::in_range<std::int32_t>(blocks.x) || threads.x == 0 || threads.x > largest_block) {
      return cudaErrorInvalidConfiguration;
    }
    const kernel_description& kernel = *loaded().at(handle)->kernel;
    if (threads.x > kernel.largest_block) return cudaErrorInvalidValue;

    grid work{&kernel, blocks.x, threads.x, {}, {}};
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
