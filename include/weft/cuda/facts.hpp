#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/error.hpp>
#include <weft/cuda/compiler.hpp>
#include <weft/cuda/libraries.hpp>
#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <string>

namespace weft::detail::cuda {
inline std::array<unsigned, 3> dimensions_of(std::span<const int, 3> sizes) {
  return {static_cast<unsigned>(sizes[0]), static_cast<unsigned>(sizes[1]), static_cast<unsigned>(sizes[2])};
}

inline device_facts facts_of(const cudaDeviceProp& device, int driver_version) {
  const std::string name = static_cast<const char*>(device.name);
  const std::string description = concat(name, " (CUDA, compute capability ", device.major, ".", device.minor, ")");
  return {
      .language = dialect::cuda,
      .description = description,
      .identity = concat(description, "; driver ", driver_version, "; ", compiler_version()),
      .capabilities = {.largest_group = std::min(static_cast<unsigned>(device.maxThreadsPerBlock),
                                                 device_capabilities{}.largest_group),
                       .shared_bytes = std::max(device.sharedMemPerBlock, device.sharedMemPerBlockOptin)},
      .is_processor = false,
      .compute_units = static_cast<unsigned>(device.multiProcessorCount),
      .largest_group_size = dimensions_of(device.maxThreadsDim),
      .most_groups = dimensions_of(device.maxGridSize),
      .fixed_shared_bytes = device.sharedMemPerBlock,
      .vendor = "NVIDIA",
      .platform = "CUDA",
      .memory_bytes = device.totalGlobalMem,
      .shares_host_memory = true,
  };
}
}  // namespace weft::detail::cuda
