#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/error.hpp>
#include <weft/cuda/compiler.hpp>
#include <weft/cuda/context.hpp>
#include <weft/cuda/libraries.hpp>
#include <weft/patterns/machine.hpp>
#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>

namespace weft::detail::cuda {
inline std::array<unsigned, 3> dimensions_of(std::span<const int, 3> sizes) {
  return {static_cast<unsigned>(sizes[0]), static_cast<unsigned>(sizes[1]), static_cast<unsigned>(sizes[2])};
}

inline std::string description_of(const cudaDeviceProp& device) {
  return concat(static_cast<const char*>(device.name), " (CUDA, compute capability ", device.major, ".", device.minor,
                ")");
}

inline device_facts facts_of(int ordinal, const cudaDeviceProp& device) {
  const std::string description = description_of(device);
  int driver_version = 0;
  require(cudart().driver_version(&driver_version));
  const auto kilohertz = [&](cudaDeviceAttr which) {
    int rate = 0;
    return failed(cudart().device_attribute(&rate, which, ordinal)) ? 0 : static_cast<std::uint64_t>(rate);
  };
  const auto bytes_per_cycle = static_cast<std::uint64_t>(device.memoryBusWidth) / 8 * 2;  // on both edges
  return {
      .language = dialect::cuda,
      .description = description,
      .identity = concat(description, "; driver ", driver_version, "; ", compiler_version()),
      .capabilities = {.largest_group = std::min(static_cast<unsigned>(device.maxThreadsPerBlock),
                                                 device_capabilities{}.largest_group),
                       .shared_bytes = std::max(device.sharedMemPerBlock, device.sharedMemPerBlockOptin),
                       .host_visible_memory = device.canMapHostMemory != 0,
                       .persistent_rings = device.canMapHostMemory != 0 && device.concurrentKernels != 0},
      .is_processor = false,
      .compute_units = static_cast<unsigned>(device.multiProcessorCount),
      .largest_group_size = dimensions_of(device.maxThreadsDim),
      .most_groups = dimensions_of(device.maxGridSize),
      .fixed_shared_bytes = device.sharedMemPerBlock,
      .vendor = "NVIDIA",
      .platform = "CUDA",
      .memory_bytes = device.totalGlobalMem,
      .largest_allocation = device.totalGlobalMem,
      .part_alignment = patterns::widest_access,
      .shares_host_memory = device.integrated != 0,
      .clock_megahertz = static_cast<unsigned>(kilohertz(cudaDevAttrClockRate) / 1000),
      .lanes_per_unit = nvidia_lanes(static_cast<unsigned>(device.major), static_cast<unsigned>(device.minor)),
      .gigabytes_per_second =
          static_cast<unsigned>(kilohertz(cudaDevAttrMemoryClockRate) * bytes_per_cycle / 1'000'000),
      .uuid = std::bit_cast<device_uuid>(device.uuid),
  };
}
}  // namespace weft::detail::cuda
