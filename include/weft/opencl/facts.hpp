#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/error.hpp>
#include <weft/opencl/bindings.hpp>
#include <weft/opencl/pointers.hpp>
#include <weft/patterns/machine.hpp>
#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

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

inline unsigned at_most(std::size_t threads, unsigned limit) {
  return static_cast<unsigned>(std::min<std::size_t>(threads, limit));
}

inline device_capabilities capabilities_of(const cl::Device& device, const pointer_functions& pointers) {
  const cl_device_fp_config floats = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  const auto has = [&](const char* extension) { return has_extension(device, extension); };
  return {
      .double_precision = has("cl_khr_fp64"),
      .exact_division = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .subnormals = (floats & CL_FP_DENORM) != 0,
      .wide_atomics = has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics"),
      .clock = false,
      .largest_group = at_most(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), device_capabilities{}.largest_group),
      .shared_bytes = static_cast<std::size_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
      .host_visible_memory = pointers.is_usm || pointers.is_svm,
      // OpenCL C 1.2 has no atomics that reach the host, and OpenCL no promise that another queue runs beside a
      // resident kernel. A processor needs neither.
      .persistent_rings = pointers.has_atomics && is_only(device, CL_DEVICE_TYPE_CPU),
  };
}

/// OpenCL has no such question, so a GPU is asked in its vendor's words.
inline unsigned lanes_of(const cl::Device& device) {
  constexpr cl_device_info nvidia_major = 0x4000, nvidia_minor = 0x4001, amd_units = 0x4040, amd_width = 0x4041;
  constexpr cl_uint intel = 0x8086, least_on_intel = 8;
  if (is_only(device, CL_DEVICE_TYPE_CPU)) return device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
  if (has_extension(device, "cl_nv_device_attribute_query"))
    return nvidia_lanes(asked<cl_uint>(device, nvidia_major), asked<cl_uint>(device, nvidia_minor));
  if (has_extension(device, "cl_amd_device_attribute_query"))
    return asked<cl_uint>(device, amd_units) * asked<cl_uint>(device, amd_width);
  return is_only(device, CL_DEVICE_TYPE_GPU) && device.getInfo<CL_DEVICE_VENDOR_ID>() == intel ? least_on_intel : 0;
}

inline device_facts facts_of(const cl::Device& device, const pointer_functions& pointers) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const std::string description =
      concat(device.getInfo<CL_DEVICE_NAME>(), " (", platform.getInfo<CL_PLATFORM_NAME>(), ")");
  const device_capabilities capabilities = capabilities_of(device, pointers);
  const std::vector<std::size_t> sizes = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  const auto size = [&](std::size_t axis) {
    return axis < sizes.size() ? at_most(sizes[axis], capabilities.largest_group) : 1;
  };
  // OpenCL limits only the threads along a dimension, to the device's size_t. A group's index is an int.
  constexpr unsigned most_groups = std::numeric_limits<std::int32_t>::max();
  constexpr cl_device_info khr_uuid = 0x106a;
  return {
      .language = dialect::opencl,
      .description = description,
      .identity =
          concat(description, "; ", device.getInfo<CL_DEVICE_VENDOR>(), "; ", device.getInfo<CL_DEVICE_VERSION>(), "; ",
                 device.getInfo<CL_DRIVER_VERSION>(), "; ", platform.getInfo<CL_PLATFORM_VERSION>()),
      .capabilities = capabilities,
      .is_processor = is_only(device, CL_DEVICE_TYPE_CPU),
      .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
      .largest_group_size = {size(0), size(1), size(2)},
      .most_groups = {most_groups, most_groups, most_groups},
      .fixed_shared_bytes = capabilities.shared_bytes,
      .kind = is_only(device, CL_DEVICE_TYPE_CPU)   ? device_kind::cpu
              : is_only(device, CL_DEVICE_TYPE_GPU) ? device_kind::gpu
                                                    : device_kind::other,
      .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
      .platform = platform.getInfo<CL_PLATFORM_NAME>(),
      .memory_bytes = static_cast<std::size_t>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
      .largest_allocation = static_cast<std::size_t>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      .part_alignment =
          std::max<std::size_t>(device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8, patterns::widest_access),
      .shares_host_memory =
          is_only(device, CL_DEVICE_TYPE_CPU) || asked<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
      .clock_megahertz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
      .lanes_per_unit = lanes_of(device),
      .uuid = has_extension(device, "cl_khr_device_uuid") ? asked<device_uuid>(device, khr_uuid) : device_uuid{},
  };
}
}  // namespace weft::detail::opencl
