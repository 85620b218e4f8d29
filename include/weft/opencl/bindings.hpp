// The OpenCL C++ bindings, as weft's own copy in the namespace `weft_cl`.
//
// Macros change what the bindings' inline functions do, and the linker keeps one copy of each. Were weft to share
// `cl::` with a program that has other settings, one of the two could lose its exceptions. This way the program may
// include <CL/opencl.hpp> before or after weft, with whatever settings it likes.
#pragma once

// What the bindings include comes first, out of reach of the renaming.
#include <array>
#include <cstring>
#include <exception>
#include <functional>
#include <iterator>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#pragma push_macro("cl")
#pragma push_macro("CL_HPP_")
#pragma push_macro("CL_HPP_ENABLE_EXCEPTIONS")
#pragma push_macro("CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY")
#pragma push_macro("CL_HPP_ENABLE_SIZE_T_COMPATIBILITY")
#pragma push_macro("CL_HPP_MINIMUM_OPENCL_VERSION")
#pragma push_macro("CL_HPP_NO_STD_ARRAY")
#pragma push_macro("CL_HPP_NO_STD_STRING")
#pragma push_macro("CL_HPP_NO_STD_VECTOR")
#pragma push_macro("CL_HPP_TARGET_OPENCL_VERSION")
#pragma push_macro("CL_HPP_USER_OVERRIDE_ERROR_STRINGS")
#pragma push_macro("CL_HPP_USE_CL_SUB_GROUPS_KHR")
#pragma push_macro("CL_HPP_USE_IL_KHR")
#pragma push_macro("CL_TARGET_OPENCL_VERSION")

#undef cl
#undef CL_HPP_
#undef CL_HPP_ENABLE_EXCEPTIONS
#undef CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY
#undef CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
#undef CL_HPP_MINIMUM_OPENCL_VERSION
#undef CL_HPP_NO_STD_ARRAY
#undef CL_HPP_NO_STD_STRING
#undef CL_HPP_NO_STD_VECTOR
#undef CL_HPP_TARGET_OPENCL_VERSION
#undef CL_HPP_USER_OVERRIDE_ERROR_STRINGS
#undef CL_HPP_USE_CL_SUB_GROUPS_KHR
#undef CL_HPP_USE_IL_KHR

#define cl weft_cl
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
// The C headers are read only once, so they must declare all that the program may want later.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif

#include <CL/opencl.hpp>

#pragma pop_macro("cl")
#pragma pop_macro("CL_HPP_")
#pragma pop_macro("CL_HPP_ENABLE_EXCEPTIONS")
#pragma pop_macro("CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY")
#pragma pop_macro("CL_HPP_ENABLE_SIZE_T_COMPATIBILITY")
#pragma pop_macro("CL_HPP_MINIMUM_OPENCL_VERSION")
#pragma pop_macro("CL_HPP_NO_STD_ARRAY")
#pragma pop_macro("CL_HPP_NO_STD_STRING")
#pragma pop_macro("CL_HPP_NO_STD_VECTOR")
#pragma pop_macro("CL_HPP_TARGET_OPENCL_VERSION")
#pragma pop_macro("CL_HPP_USER_OVERRIDE_ERROR_STRINGS")
#pragma pop_macro("CL_HPP_USE_CL_SUB_GROUPS_KHR")
#pragma pop_macro("CL_HPP_USE_IL_KHR")
#pragma pop_macro("CL_TARGET_OPENCL_VERSION")

namespace weft::detail::opencl {
namespace cl = ::weft_cl;
}  // namespace weft::detail::opencl
