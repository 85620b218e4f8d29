#pragma once

#include <weft/core/error.hpp>
#include <weft/cuda/compiler.hpp>
#include <weft/cuda/context.hpp>
#include <weft/cuda/driver.hpp>
#include <weft/cuda/facts.hpp>
#include <weft/cuda/libraries.hpp>
#include <weft/runtime/driver.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace weft::detail::cuda {
/// Throws if NVRTC cannot build for that device.
inline std::unique_ptr<driver> driver_for(int ordinal, cudaStream_t borrowed = nullptr) {
  cudaDeviceProp device{};
  require(cudart().device_properties(&device, ordinal));
  const auto target = architecture_for(device.major * 10 + device.minor);
  if (!target) fail(description_of(device), " is too old for ", compiler_version());
  return std::make_unique<driver>(ordinal, device, *target, borrowed);
}

/// The devices that NVRTC can build for, in the runtime's order. No context is started.
inline discovery discover() {
  discovery found{{}, "the CUDA driver has no device"};
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const error& failure) {
      // The reason becomes a part of another error, which has its own prefix.
      found.reason = std::string_view(failure.what()).substr(std::string_view("weft: ").size());
    }
  };
  int count = 0;
  attempt([&] { require(cudart().device_count(&count)); });
  for (int ordinal = 0; ordinal < count; ++ordinal) attempt([&] { found.drivers.push_back(driver_for(ordinal)); });
  if (!found.drivers.empty()) found.reason.clear();
  return found;
}
}  // namespace weft::detail::cuda
