#pragma once

#include <weft/core/error.hpp>
#include <weft/opencl/bindings.hpp>
#include <weft/opencl/driver.hpp>
#include <weft/opencl/facts.hpp>
#include <weft/opencl/lifetime.hpp>
#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail::opencl {
/// PoCL is not asked: once it lists any device, it has threads that a fork loses, and a handler that lets the program's
/// own divisions by zero go on.
WEFT_SHARED inline bool may_have_gpu() {
  static const bool answer = [] {
    try {
      std::vector<cl::Platform> platforms;
      cl::Platform::get(&platforms);
      return std::any_of(platforms.begin(), platforms.end(), [](const cl::Platform& each) {
        cl_uint gpus = 0;
        return each.getInfo<CL_PLATFORM_NAME>() != "Portable Computing Language" && !lifetime::has_ended() &&
               clGetDeviceIDs(each(), CL_DEVICE_TYPE_GPU, 0, nullptr, &gpus) == CL_SUCCESS && gpus != 0;
      });
    } catch (const cl::Error&) {
      return false;
    }
  }();
  return answer;
}

/// The usable devices of every platform, GPUs first. A platform that fails does not hide the others.
inline discovery discover() {
  // Asked first so that a later fork is noticed: PoCL starts its threads as soon as its devices are listed.
  if (lifetime::has_ended()) return {{}, "the program is exiting, or is a forked child of one that used OpenCL"};
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& failure) {
    return {{}, concat("no OpenCL platform is installed (", describe(failure), ")")};
  }

  discovery found{{}, "no OpenCL platform has a device that builds OpenCL C 1.2"};
  std::ptrdiff_t gpus = 0;
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        if (!is_usable(device)) continue;
        auto made = std::make_unique<driver>(device);
        const auto place = is_only(device, CL_DEVICE_TYPE_GPU) ? found.drivers.begin() + gpus++ : found.drivers.end();
        found.drivers.insert(place, std::move(made));
      }
    } catch (const cl::Error& failure) {
      found.reason += concat("; ", describe(failure));
    }
  }
  if (!found.drivers.empty()) found.reason.clear();
  return found;
}
}  // namespace weft::detail::opencl
