#pragma once

#include <cstddef>
#include <cstdint>

namespace weft {
/// Which of weft's rules a device can keep, and its limits. The defaults describe the CPU.
struct device_capabilities {
  bool double_precision = true;         ///< It has `double`. Without it, work that uses one throws.
  bool exact_division = true;           ///< It rounds float division and square root correctly.
  bool subnormals = true;               ///< It keeps subnormal floats instead of flushing them to zero.
  bool wide_atomics = true;             ///< It has atomics on 64-bit types.
  bool clock = true;                    ///< A kernel can read a clock.
  unsigned largest_group = 1024;        ///< The most threads in a group. No device gives more than the CPU.
  std::size_t shared_bytes = 1 << 20;   ///< The most shared memory for a group, fixed and sized at launch together.
  bool host_visible_memory = true;      ///< It can share a buffer's memory with the host, with no copies.
  bool persistent_rings = true;         ///< A ring kernel can stay on it, and talk to the host while it runs.
  std::size_t longest_loop = SIZE_MAX;  ///< The most iterations that it lets a thread make. More is an error.
};

/// What sort of processor a device is.
enum class device_kind { cpu, gpu, other };

/// A language that weft generates source in: CUDA C++, OpenCL C, Vulkan's GLSL or the Metal Shading Language.
enum class dialect { cuda, opencl, vulkan, metal };

namespace detail {
constexpr const char* name_of_language(dialect language) {
  const char* const names[] = {"CUDA", "OpenCL", "Vulkan", "Metal"};
  return names[static_cast<unsigned>(language)];
}
}  // namespace detail
}  // namespace weft
