// An OpenCL device's memory of each kind, and the commands that fill and copy it.
#pragma once

#include <weft/opencl/context.hpp>

#include <cstddef>
#include <memory>

namespace weft::detail::opencl {
/// Its functions are called within `context::enter`.
struct block final : allocation {
  explicit block(context& on) : owner(&on) {}
  block(const block&) = delete;
  block& operator=(const block&) = delete;
  ~block() override {
    owner->clean_up([&] {
      if (owns_pointer) {  // a buffer would outlive its commands by itself
        clFinish(owner->queue(lane::main));
        clFinish(owner->queue(lane::aside));
        if (buffer == nullptr) owner->pointers.release(owner->handle()(), pointer);
        else clEnqueueUnmapMemObject(owner->queue(lane::aside), buffer, pointer, 0, nullptr, nullptr);
        clFinish(owner->queue(lane::aside));
      }
      if (buffer != nullptr) clReleaseMemObject(buffer);
      if (whole != buffer && whole != nullptr) clReleaseMemObject(whole);
    });
  }

  /// This and the next throw `cl::Error`, also if there is no room.
  void allocate_pointer(std::size_t bytes, bool is_on_device) {
    pointer = static_cast<char*>(
        owner->pointers.allocate(owner->handle()(), is_on_device ? owner->device() : nullptr, bytes));
    if (pointer == nullptr) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "an allocation");
    owns_pointer = true;
    if (!is_on_device) host_address = pointer;
  }

  void allocate_buffer(std::size_t bytes, bool is_pinned) {
    cl_int code = CL_SUCCESS;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (is_pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
    whole = buffer = clCreateBuffer(owner->handle()(), flags, bytes, nullptr, &code);
    check(code, "clCreateBuffer");
    if (is_pinned) {
      // OpenCL has no word for pinned memory, but this is how the GPUs' platforms give it.
      pointer =
          static_cast<char*>(clEnqueueMapBuffer(owner->queue(lane::aside), buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                0, bytes, 0, nullptr, nullptr, &code));
      check(code, "clEnqueueMapBuffer");
      owns_pointer = true;
      host_address = pointer;
      return;
    }
    // A platform may put off finding room until the first use, when the size would no longer be known.
    check(clEnqueueMigrateMemObjects(owner->queue(lane::main), 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                     nullptr, nullptr),
          "clEnqueueMigrateMemObjects");
  }

  /// On Intel's platform a sub-buffer keeps its buffer's memory, but not its handle.
  void lie_in(cl_mem outer, std::size_t start) {
    check(clRetainMemObject(outer), "clRetainMemObject");
    whole = outer;
    offset = start;
  }

  void become_part_of(const block& other, std::size_t first, std::size_t bytes) {
    if (other.host_address != nullptr) host_address = static_cast<char*>(other.host_address) + first;
    if (other.pointer != nullptr) {
      pointer = other.pointer + first;
      return;
    }
    lie_in(other.whole, other.offset + first);
    const cl_buffer_region region{offset, bytes};
    cl_int code = CL_SUCCESS;
    buffer = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    check(code, "clCreateSubBuffer");
  }

  cl_int set_as_argument(cl_kernel kernel, cl_uint index) const {
    return pointer != nullptr ? owner->pointers.set_argument(kernel, index, pointer)
                              : clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffer));
  }

  cl_int start_clearing(std::size_t bytes, cl_event* event) const {
    static constexpr cl_uchar zero = 0;
    cl_command_queue queue = owner->queue(lane::main);
    return pointer != nullptr ? owner->pointers.fill(queue, pointer, &zero, 1, bytes, 0, nullptr, event)
                              : clEnqueueFillBuffer(queue, whole, &zero, 1, offset, bytes, 0, nullptr, event);
  }

  context* owner;
  cl_mem buffer = nullptr;  ///< what a kernel is given; it may be a sub-buffer
  /// The buffer that it lies in, and where. Copies go by these, since a sub-buffer can have none of its own.
  cl_mem whole = nullptr;
  std::size_t offset = 0;
  char* pointer = nullptr;  ///< if set, it stands for all three
  bool owns_pointer = false;
};

inline const block& block_of(const allocation& held) { return static_cast<const block&>(held); }

inline cl_int enqueue_copy(const context& owner, const copy_end& to, const copy_end& from, std::size_t bytes, lane on,
                           cl_event* event) {
  struct place {
    explicit place(const copy_end& end) : address(const_cast<void*>(end.host)) {
      if (end.memory == nullptr) return;
      const block& held = block_of(*end.memory);
      if (held.pointer != nullptr) address = held.pointer + end.offset;
      else buffer = held.whole, offset = held.offset + end.offset;
    }
    void* address;
    cl_mem buffer = nullptr;
    std::size_t offset = 0;
  };
  const place target(to), source(from);
  cl_command_queue queue = owner.queue(on);
  if (target.buffer != nullptr && source.buffer != nullptr)
    return clEnqueueCopyBuffer(queue, source.buffer, target.buffer, source.offset, target.offset, bytes, 0, nullptr,
                               event);
  if (source.buffer != nullptr)
    return clEnqueueReadBuffer(queue, source.buffer, CL_FALSE, source.offset, bytes, target.address, 0, nullptr, event);
  if (target.buffer == nullptr)
    return owner.pointers.copy(queue, CL_FALSE, target.address, source.address, bytes, 0, nullptr, event);
  // A platform may read what it takes for the host's memory at once, while an earlier kernel has yet to write it.
  if (from.memory != nullptr) check(clFinish(queue), "clFinish");
  return clEnqueueWriteBuffer(queue, target.buffer, CL_FALSE, target.offset, bytes, source.address, 0, nullptr, event);
}
}  // namespace weft::detail::opencl
