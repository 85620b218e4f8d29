// The stand-in runtime's loading and launching of kernels.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "image.hpp"
#include "machine.hpp"

using namespace stand_in;

namespace {
/// Its address is its handle.
struct function {
  image_header header;
  std::shared_ptr<void> code;  ///< the handle of its library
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

std::map<const void*, std::shared_ptr<function>>& loaded() {
  static auto* const all = new std::map<const void*, std::shared_ptr<function>>;
  return *all;
}

cudaError_t check_kernel(const void* handle) {
  if (!loaded().contains(handle)) return cudaErrorInvalidDeviceFunction;
  const function& own = *loaded().at(handle);
  // NVRTC refuses this for a cubin, but leaves PTX to the driver.
  if (own.kernel->fixed_shared_bytes > plain_shared_bytes) return cudaErrorInvalidPtx;
  return own.runs_on(current_device()) ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}

bool fits(dim3 size, const std::array<unsigned, 3>& limit) {
  return std::min({size.x, size.y, size.z}) != 0 && size.x <= limit[0] && size.y <= limit[1] && size.z <= limit[2];
}

fault run_on(device& owner, grid work, const std::vector<std::vector<char>>& values) {
  for (unsigned index = 0; index < values.size(); ++index) {
    work.arguments.push_back(values[index].data());
    if (!work.kernel->parameters[index].is_pointer) continue;
    const void* address = nullptr;
    std::memcpy(static_cast<void*>(&address), values[index].data(), sizeof address);
    work.arrays.push_back(owner.allocation_at(address));
    if (owner.awaited.contains(work.arrays.back().begin)) work.arrays.pop_back();
  }
  owner.nanoseconds += command_nanoseconds;
  return run(work);
}
}  // namespace

cudaError_t stand_in::prepare_launch(device& owner, const cudaKernelNodeParams& launch, task& made) {
  if (const cudaError_t status = check_kernel(launch.func); status != cudaSuccess) return status;
  const function& own = *loaded().at(launch.func);
  const kernel_description& kernel = *own.kernel;
  const dim3 blocks = launch.gridDim, threads = launch.blockDim;
  const grid work{&kernel, {blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, launch.sharedMemBytes, {},
                  {}};
  if (!fits(blocks, largest_grid_size) || !fits(threads, largest_block_size) || volume_of(work.threads) > largest_block)
    return cudaErrorInvalidConfiguration;
  if (volume_of(work.threads) > kernel.largest_block || work.shared_bytes > own.shared_limit_on(owner) ||
      launch.extra != nullptr)
    return cudaErrorInvalidValue;

  std::vector<std::vector<char>> values;
  for (unsigned index = 0; index < kernel.parameter_count; ++index) {
    const auto* const given = static_cast<const char*>(launch.kernelParams[index]);
    values.emplace_back(given, given + kernel.parameters[index].size);
  }
  made = [&owner, work, values, code = std::weak_ptr(loaded().at(launch.func))] {
    return code.expired() ? fault{cudaErrorLaunchFailure, "a kernel was unloaded before it had run"}
                          : run_on(owner, work, values);
  };
  return cudaSuccess;
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t* handle, const void* image, cudaJitOption* /*jit_options*/,
                                void** /*jit_values*/, unsigned jit_count, cudaLibraryOption* /*options*/,
                                void** /*values*/, unsigned option_count) {
  return call([&] {
    if (jit_count != 0 || option_count != 0) return cudaErrorNotSupported;
    if (const auto* const text = static_cast<const char*>(image); std::strncmp(text, "//", 2) == 0)
      image = text + std::strlen(text) + 1;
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
    const std::shared_ptr<void> owner(code, dlclose);
    for (const auto* each = static_cast<const kernel_description*>(dlsym(code, "stand_in_kernels"));
         each->name != nullptr; ++each) {
      const auto made = std::make_shared<function>(function{header, owner, each});
      loaded()[made.get()] = made;
    }
    *handle = static_cast<cudaLibrary_t>(code);
    return cudaSuccess;
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t handle) {
  return call([&] {
    const auto is_its = [&](const auto& each) { return each.second->code.get() == handle; };
    return std::erase_if(loaded(), is_its) != 0 ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t handle, const char* name) {
  return call([&] {
    for (const auto& [address, each] : loaded()) {
      if (each->code.get() != handle || std::string_view(name) != each->kernel->name) continue;
      *kernel = reinterpret_cast<cudaKernel_t>(each.get());
      return cudaSuccess;
    }
    return cudaErrorSymbolNotFound;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* handle) {
  return call([&] {
    if (const cudaError_t status = check_kernel(handle); status != cudaSuccess) return status;
    const function& own = *loaded().at(handle);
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
    function& own = *loaded().at(handle);
    const auto bytes = static_cast<std::size_t>(value);
    if (value < 0 || own.kernel->fixed_shared_bytes + bytes > current_device().shared_bytes)
      return cudaErrorInvalidValue;
    own.requested_shared_bytes[&current_device()] = bytes;
    return cudaSuccess;
  });
}

cudaError_t cudaLaunchKernel(const void* handle, dim3 blocks, dim3 threads, void** arguments, std::size_t shared_bytes,
                             cudaStream_t on) {
  return call_on(on, [&](device& owner, stream& line) {
    if (shared_bytes > most_shared_bytes) return cudaErrorInvalidValue;
    task made;
    const cudaError_t status = prepare_launch(
        owner, {const_cast<void*>(handle), blocks, threads, static_cast<unsigned>(shared_bytes), arguments, nullptr},
        made);
    if (status == cudaSuccess) line.pending.push_back(made);
    return status;
  });
}
