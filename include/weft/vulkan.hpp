// Include this in any one source file to give the whole program the Vulkan devices.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/program/built.hpp>
#include <weft/runtime/backend.hpp>
#include <weft/vulkan/discover.hpp>
#include <weft/vulkan/native.hpp>
#include <weft/weft.hpp>

#include <string>

namespace weft::vulkan {
/// Adds the Vulkan devices, as including this header does unless the linker drops the file from a static archive.
/// It touches no driver, and may be called again.
inline void enable() {
  detail::program_maker = detail::built_program::make;
  detail::add_backend("vulkan", detail::vulkan::discover, detail::vulkan::may_have_gpu);
}

/// Why each Vulkan device that is not among `devices()` was left out, or why there is none; else empty.
[[nodiscard]] inline std::string left_out() {
  enable();
  for (detail::backend_slot& slot : detail::backends)
    if (slot.name == "vulkan") return detail::roster_of(slot)->reason;
  return {};
}
}  // namespace weft::vulkan

namespace weft::detail::vulkan {
inline const bool enabled = (weft::vulkan::enable(), true);
}  // namespace weft::detail::vulkan
