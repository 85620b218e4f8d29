// Checks the memory and the queues that a program lends to weft.
#pragma once

#include <weft/opencl/driver.hpp>
#include <weft/runtime/borrowing.hpp>

#include <cstddef>
#include <memory>

namespace weft::detail::opencl {
template <class T>
T asked(cl_mem buffer, cl_mem_info question) {
  T answer{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles
  check(clGetMemObjectInfo(buffer, question, sizeof(T), static_cast<void*>(&answer), nullptr), "clGetMemObjectInfo");
  return answer;
}

inline memory_pool::lease borrowed_block(driver& own, cl_mem buffer, std::size_t first, std::size_t bytes,
                                         bool writes) {
  if (bytes == 0) return {};
  if (buffer == nullptr) fail("a null cl_mem cannot be borrowed");
  context& home = own.own_context();
  return home.enter([&] {
    if (asked<cl_mem_object_type>(buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
      fail("a cl_mem that is not a buffer cannot be borrowed");
    if (asked<cl_context>(buffer, CL_MEM_CONTEXT) != home.handle()())
      fail("a borrowed cl_mem is of another context than its device; get one from weft::opencl::device_on(queue)");
    const auto flags = asked<cl_mem_flags>(buffer, CL_MEM_FLAGS);
    if ((flags & (CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0)
      fail("a cl_mem that kernels or the host may not read cannot be borrowed");
    if (writes && (flags & (CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY)) != 0)
      fail("a read-only cl_mem can be borrowed only with const elements");
    if (const auto size = asked<std::size_t>(buffer, CL_MEM_SIZE); first > size || bytes > size - first)
      fail(bytes, " bytes from ", first, " cannot be borrowed from a cl_mem of ", size);
    if (const std::size_t step = own.facts().part_alignment; first % step != 0)
      fail("borrowed memory must start at a multiple of ", step, " bytes in its cl_mem, not at ", first,
           "; borrow from an earlier element and take a slice");

    auto made = std::make_unique<block>(home);
    check(clRetainMemObject(buffer), "clRetainMemObject");
    made->whole = made->buffer = buffer;
    if (cl_mem outer = asked<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT))
      made->lie_in(outer, asked<std::size_t>(buffer, CL_MEM_OFFSET));
    if (first == 0) return memory_pool::unpooled(std::move(made));
    return memory_pool::unpooled(own.part_of(*made, first, bytes));
  });
}

inline void require_usm(driver& own) {
  if (!own.own_context().pointers.is_usm) fail(own.facts().description, " lacks cl_intel_unified_shared_memory");
}

inline memory_pool::lease borrowed_block(driver& own, const void* address, std::size_t bytes) {
  require_usm(own);
  if (bytes == 0) return {};
  context& home = own.own_context();
  return home.enter([&] {
    const auto found = home.pointers.usm_block_at(home.handle()(), address);
    if (found.bytes == 0) fail("a borrowed pointer is not to unified shared memory of its device's context");
    if (found.device != nullptr && found.device != home.device())
      fail("a pointer into another device cannot be borrowed for ", own.facts().description);
    require_alignment(address);
    auto made = std::make_unique<block>(home);
    made->pointer = static_cast<char*>(const_cast<void*>(address));
    if (const auto there = static_cast<std::size_t>(found.start + found.bytes - made->pointer); there < bytes)
      fail(bytes, " bytes cannot be borrowed from a pointer that has ", there);
    if (found.is_on_host) made->host_address = made->pointer;
    return memory_pool::unpooled(std::move(made));
  });
}

inline std::unique_ptr<driver> driver_on(cl_command_queue handle) {
  if (handle == nullptr) fail("a null queue cannot be borrowed");
  if (lifetime::has_ended()) fail("a queue cannot be borrowed in a forked child, or once exit has begun");
  try {
    const cl::CommandQueue queue(handle, true);
    if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
      fail("a queue that runs out of order cannot be borrowed");
    const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
    if (!is_usable(device)) fail("the device of a borrowed queue cannot build OpenCL C 1.2");
    return std::make_unique<driver>(device, queue);
  } catch (const cl::Error& failure) {
    fail("a queue cannot be borrowed: ", describe(failure));
  }
}
}  // namespace weft::detail::opencl
