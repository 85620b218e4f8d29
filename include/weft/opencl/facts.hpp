#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/error.hpp>
#include <weft/opencl/bindings.hpp>
#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <string>

namespace weft::detail::opencl {
/// Whether `device` can build OpenCL C 1.2, and lays numbers out as the host does.
inline bool is_usable(const cl::Device& device) {
  const std::string language = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  return !language.starts_with("OpenCL C 1.0") && !language.starts_with("OpenCL C 1.1") &&
         device.getInfo<CL_DEVICE_AVAILABLE>() != CL_FALSE &&
         device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != CL_FALSE &&
         device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != CL_FALSE;
}

/// A simulator claims every type, so this asks for the one alone.
inline bool is_only(const cl::Device& device, cl_device_type type) {
  return (device.getInfo<CL_DEVICE_TYPE>() & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}) == type;
}

inline device_facts facts_of(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const std::string description =
      concat(device.getInfo<CL_DEVICE_NAME>(), " (", platform.getInfo<CL_PLATFORM_NAME>(), ")");
  const cl_device_fp_config floats = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  return {
      .language = dialect::opencl,
      .description = description,
      .identity =
          concat(description, "; ", device.getInfo<CL_DEVICE_VENDOR>(), "; ", device.getInfo<CL_DEVICE_VERSION>(), "; ",
                 device.getInfo<CL_DRIVER_VERSION>(), "; ", platform.getInfo<CL_PLATFORM_VERSION>()),
      .capabilities = {.double_precision =
                           device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos,
                       .exact_division = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
                       .subnormals = (floats & CL_FP_DENORM) != 0},
      .is_processor = is_only(device, CL_DEVICE_TYPE_CPU),
      .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
      .largest_group = static_cast<unsigned>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                                      device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().front())),
  };
}
}  // namespace weft::detail::opencl
