#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernel_interface.hpp"

namespace stand_in {
inline constexpr unsigned warp_size = 32, largest_block = 1024;
inline constexpr std::array<unsigned, 3> largest_block_size{1024, 1024, 64},
    largest_grid_size{0x7fff'ffff, 65535, 65535};
/// The shared memory of a block, unless its kernel opts in to more.
inline constexpr std::size_t plain_shared_bytes = 48 << 10;
/// What an H100 has, and no device of the stand-in exceeds.
inline constexpr std::size_t most_shared_bytes = 227 << 10;
/// What memory holds before it is written.
inline constexpr int garbage = 0xa5;

struct region {
  const void* begin = nullptr;
  std::size_t size = 0;

  [[nodiscard]] bool holds(const void* address, std::size_t bytes) const {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin);
    return offset < size && bytes <= size - offset;
  }
};

constexpr std::size_t volume_of(coordinates size) { return std::size_t{size.x} * size.y * size.z; }

struct grid {
  const kernel_description* kernel = nullptr;
  coordinates blocks{}, threads{};
  std::size_t shared_bytes = 0;  ///< sized at launch
  std::vector<const void*> arguments;
  std::vector<region> arrays;  ///< all the device memory that it may touch
};

struct fault {
  cudaError_t code = cudaSuccess;
  std::string cause;
};

/// Runs `work` on the calling thread, up to its first fault. Only one grid may run at a time.
fault run(const grid& work);
}  // namespace stand_in
