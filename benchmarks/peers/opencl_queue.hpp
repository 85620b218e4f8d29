#pragma once

#include <boost/compute/system.hpp>
#include <stdexcept>
#include <string>

#include "harness/machine.hpp"

namespace bench {
namespace compute = boost::compute;

/// A queue on the device that weft uses, which need not be Boost.Compute's default.
inline compute::command_queue queue_beside_weft() {
  const std::string wanted = describe("opencl").value();
  for (const compute::device& device : compute::system::devices())
    if (wanted.find(device.name()) != std::string::npos) return {compute::context(device), device};
  throw std::runtime_error("Boost.Compute does not find the device " + wanted);
}
}  // namespace bench
