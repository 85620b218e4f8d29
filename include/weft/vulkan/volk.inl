// volk, as each source file's own copy in `weft::detail::vulkan::volk`.
//
// volk defines a variable with C linkage for each Vulkan function. That would clash with the loader's own symbols, with
// the program's copy of volk, and with the next file that includes weft. It asks for that linkage only if it sees C++.
#pragma once
#pragma GCC system_header

// What it includes comes first, outside the namespace.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#pragma push_macro("__cplusplus")
#pragma push_macro("VK_NO_PROTOTYPES")
#pragma push_macro("VOLK_H_")
#pragma push_macro("VOLK_HEADER_VERSION")
#pragma push_macro("VOLK_IMPLEMENTATION")
#pragma push_macro("VOLK_NAMESPACE")
#pragma push_macro("VOLK_NO_DEVICE_PROTOTYPES")
#undef __cplusplus
#undef VK_NO_PROTOTYPES
#undef VOLK_H_
#undef VOLK_HEADER_VERSION
#undef VOLK_IMPLEMENTATION
#undef VOLK_NAMESPACE
#undef VOLK_NO_DEVICE_PROTOTYPES
#define VK_NO_PROTOTYPES

namespace weft::detail::vulkan::volk {
namespace {
#include <volk.c>
}  // namespace
}  // namespace weft::detail::vulkan::volk

#pragma pop_macro("__cplusplus")
#pragma pop_macro("VK_NO_PROTOTYPES")
#pragma pop_macro("VOLK_H_")
#pragma pop_macro("VOLK_HEADER_VERSION")
#pragma pop_macro("VOLK_IMPLEMENTATION")
#pragma pop_macro("VOLK_NAMESPACE")
#pragma pop_macro("VOLK_NO_DEVICE_PROTOTYPES")
