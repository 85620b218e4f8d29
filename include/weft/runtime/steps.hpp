// An algorithm is a launch with no table of its own. It stands for other launches, which may suit the device.
#pragma once

#include <weft/core/callback.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/launch.hpp>

namespace weft::detail {
/// Who asks an algorithm for its steps.
struct step_taker {
  const device_facts* device;  ///< null for the CPU
  bool runs;                   ///< if not, the steps' scratch arrays have no memory
  callback<void(const launch&)> take;
};

/// Shows `look` the launches that a GPU would make for `work`, which are only itself unless it is an algorithm.
inline void rehearse(const launch& work, const callback<void(const launch&)>& look) {
  if (work.what->steps == nullptr) return look(work);
  const device_facts usual_gpu;
  work.what->steps(work, {&usual_gpu, false, look});
}
}  // namespace weft::detail
