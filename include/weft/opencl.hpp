// Include this in any one source file to give the whole program the OpenCL devices.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/opencl/discover.hpp>
#include <weft/opencl/native.hpp>
#include <weft/program/built.hpp>
#include <weft/runtime/backend.hpp>
#include <weft/weft.hpp>

namespace weft::opencl {
/// Adds the OpenCL devices, as including this header does unless the linker drops the file from a static archive.
/// It touches no driver, and may be called again.
inline void enable() {
  detail::program_maker = detail::built_program::make;
  detail::add_backend("opencl", detail::opencl::discover, detail::opencl::may_have_gpu);
}
}  // namespace weft::opencl

namespace weft::detail::opencl {
inline const bool enabled = (weft::opencl::enable(), true);
}  // namespace weft::detail::opencl
