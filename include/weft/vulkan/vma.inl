// The Vulkan Memory Allocator, as each source file's own copy in `weft::detail::vulkan::vma`.
//
// Its functions are not inline and have C linkage, so two files could not both hold them, nor could weft's stand beside
// the program's, which may have other settings. It asks for that linkage only if it sees C++.
#pragma once
#pragma GCC system_header

// What it includes comes first, outside the namespace.
#include <vulkan/vulkan.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cassert>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <shared_mutex>
#include <type_traits>
#include <utility>
#include <version>
#ifdef __APPLE__
#include <AvailabilityMacros.h>
#endif

#pragma push_macro("AMD_VULKAN_MEMORY_ALLOCATOR_H")
#pragma push_macro("VMA_ASSERT")
#pragma push_macro("VMA_DYNAMIC_VULKAN_FUNCTIONS")
#pragma push_macro("VMA_IMPLEMENTATION")
#pragma push_macro("VMA_RW_MUTEX")
#pragma push_macro("VMA_MUTEX")
#pragma push_macro("VMA_STATIC_VULKAN_FUNCTIONS")
#pragma push_macro("VMA_STATS_STRING_ENABLED")
#pragma push_macro("VOLK_HEADER_VERSION")
#undef AMD_VULKAN_MEMORY_ALLOCATOR_H
#undef VMA_ASSERT
#undef VMA_DYNAMIC_VULKAN_FUNCTIONS
#undef VMA_IMPLEMENTATION
#undef VMA_RW_MUTEX
#undef VMA_MUTEX
#undef VMA_STATIC_VULKAN_FUNCTIONS
#undef VMA_STATS_STRING_ENABLED
#undef VOLK_HEADER_VERSION
#define VMA_ASSERT(condition) static_cast<void>(0)
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_STATS_STRING_ENABLED 0

namespace weft::detail::vulkan::vma {
namespace {
#pragma push_macro("__cplusplus")
#undef __cplusplus
#include <vk_mem_alloc.h>
#pragma pop_macro("__cplusplus")

#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
}  // namespace
}  // namespace weft::detail::vulkan::vma

#pragma pop_macro("AMD_VULKAN_MEMORY_ALLOCATOR_H")
#pragma pop_macro("VMA_ASSERT")
#pragma pop_macro("VMA_DYNAMIC_VULKAN_FUNCTIONS")
#pragma pop_macro("VMA_IMPLEMENTATION")
#pragma pop_macro("VMA_RW_MUTEX")
#pragma pop_macro("VMA_MUTEX")
#pragma pop_macro("VMA_STATIC_VULKAN_FUNCTIONS")
#pragma pop_macro("VMA_STATS_STRING_ENABLED")
#pragma pop_macro("VOLK_HEADER_VERSION")
