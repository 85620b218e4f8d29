// Include this in any one source file to give the whole program the CUDA devices.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/cuda/discover.hpp>
#include <weft/cuda/native.hpp>
#include <weft/program/built.hpp>
#include <weft/runtime/backend.hpp>
#include <weft/weft.hpp>

namespace weft::cuda {
/// Adds the CUDA devices, as including this header does unless the linker drops the file from a static archive.
/// It touches no driver, and may be called again.
inline void enable() {
  detail::program_maker = detail::built_program::make;
  detail::add_backend("cuda", detail::cuda::discover);
}
}  // namespace weft::cuda

namespace weft::detail::cuda {
inline const bool enabled = (weft::cuda::enable(), true);
}  // namespace weft::detail::cuda
