// The volk and the allocator that native.cpp uses, as a program that has its own would define them.
#define VOLK_IMPLEMENTATION
#include <volk.h>

#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
