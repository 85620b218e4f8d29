// The parameters of hand-written OpenCL kernels.
#pragma once

#include <weft/core/error.hpp>
#include <weft/opencl/bindings.hpp>
#include <weft/runtime/signature.hpp>

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::opencl {
/// In the order of `scalar`.
inline constexpr std::string_view number_names[] = {"bool", "char", "uchar", "short", "ushort", "int",
                                                    "uint", "long", "ulong", "float", "double"};

/// Fills in the size of a number or a vector of them, which a platform names in one way however they were spelled.
inline void recognize(source_parameter& each) {
  const std::size_t digits = std::min(each.type.find_first_of("0123456789"), each.type.size());
  const std::string_view stem = std::string_view(each.type).substr(0, digits), width = each.type.c_str() + digits;
  const auto* const found = std::find(std::begin(number_names), std::end(number_names), stem);
  const unsigned lanes = width.empty()                  ? 1
                         : width == "2"                 ? 2
                         : width == "3" || width == "4" ? 4
                         : width == "8"                 ? 8
                         : width == "16"                ? 16
                                                        : 0;
  if (found == std::end(number_names) || lanes == 0) return;
  each.number = static_cast<scalar>(found - std::begin(number_names));
  each.size = std::size_t{lanes} * size_of(*each.number);
}

inline source_parameter parameter_of(const cl::Kernel& entry, cl_uint index) {
  const auto space = entry.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  source_parameter found{.type = entry.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index)};
  if (found.type == "sampler_t" ||
      entry.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index) != CL_KERNEL_ARG_ACCESS_NONE) {
    found.what = source_parameter::other;
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    found.what = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? source_parameter::shared : source_parameter::array;
    found.is_const = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                     (entry.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
    // A typedef of a pointer leaves the element unnamed.
    found.type = found.type.ends_with('*') ? found.type.substr(0, found.type.find_last_not_of("* ") + 1) : "void";
  }
  recognize(found);
  return found;
}

/// `program` was built from source, with -cl-kernel-arg-info.
inline std::vector<kernel_signature> signatures_in(const cl::Program& program, const cl::Device& device) {
  std::vector<kernel_signature> all;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return all;
  const std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  for (std::size_t at = 0, end = 0; at < names.size(); at = end + 1) {
    end = std::min(names.find(';', at), names.size());
    const std::string name = names.substr(at, end - at);
    const cl::Kernel entry(program, name.c_str());
    kernel_signature& found = all.emplace_back(kernel_signature{name, name});
    for (cl_uint i = 0; i < entry.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
      found.parameters.push_back(parameter_of(entry, i));
    const auto group = entry.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
    for (std::size_t axis = 0; axis < 3; ++axis) found.group[axis] = static_cast<unsigned>(group[axis]);
  }
  return all;
}

/// Finds the sizes of structs and what typedefs stand for, which no query gives, and which PoCL does not check in an
/// argument. They become the required group of a kernel that `build` adds to the source. If the compiler refuses that,
/// they stay unknown.
inline void measure_types(std::vector<kernel_signature>& kernels, const cl::Device& device, const auto& build) {
  std::vector<source_parameter*> unknown;
  for (kernel_signature& kernel : kernels)
    for (source_parameter& each : kernel.parameters)
      if (each.size == 0 && each.what != source_parameter::other && each.type != "void") unknown.push_back(&each);
  if (unknown.empty()) return;

  std::string probes = "\n\n";
  for (std::size_t i = 0; i < unknown.size(); ++i) {
    probes += concat("kernel __attribute__((reqd_work_group_size(sizeof(", unknown[i]->type, "), 1");
    for (std::size_t number = 1; number < static_cast<std::size_t>(scalar::f64); ++number)
      probes +=
          concat(" + ", number, " * __builtin_types_compatible_p(", unknown[i]->type, ", ", number_names[number], ")");
    probes +=
        concat("\n#ifdef cl_khr_fp64\n + ", static_cast<unsigned>(scalar::f64), " * __builtin_types_compatible_p(",
               unknown[i]->type, ", double)\n#endif\n, 1))) void weft_probe_", i, "(void) {}\n");
  }
  try {
    const cl::Program program = build(probes);
    for (std::size_t i = 0; i < unknown.size(); ++i) {
      const cl::Kernel probe(program, concat("weft_probe_", i).c_str());
      const auto answer = probe.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
      unknown[i]->size = answer[0];
      if (answer[1] > 1 && answer[1] <= std::size(number_names))
        unknown[i]->number = static_cast<scalar>(answer[1] - 1);
    }
  } catch (const error&) {      // NOLINT(bugprone-empty-catch)
  } catch (const cl::Error&) {  // NOLINT(bugprone-empty-catch)
  }
}
}  // namespace weft::detail::opencl
