#pragma once

#include <weft/weft.hpp>

#include <span>
#include <vector>

namespace bench {
/// Pipelines name the CPU, since the default device may be a GPU.
inline const weft::device& cpu() {
  static const weft::device device("cpu");
  return device;
}

/// The run that checks a pipeline's result also moves this buffer to the device, where it stays.
inline weft::buffer<float> buffer_of(std::span<const float> column) {
  return weft::buffer<float>(std::vector<float>(column.begin(), column.end()));
}
}  // namespace bench
