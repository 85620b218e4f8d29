#pragma once

#include <weft/opencl/bindings.hpp>
#include <weft/runtime/lifetime.hpp>

namespace weft::detail::opencl {
using lifetime = driver_lifetime<dialect::opencl>;

/// This also keeps it for good.
inline void drain_at_exit(const cl::CommandQueue& queue) {
  lifetime::watch(queue(), [queue] { clFinish(queue()); });
}
}  // namespace weft::detail::opencl
