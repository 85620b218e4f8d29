// OpenCL's own buffers, pointers and queues, lent and borrowed.
#pragma once

#include <weft/opencl/borrowed.hpp>

#include <cstddef>
#include <type_traits>

namespace weft::opencl {
/// `size` elements of an OpenCL buffer, from its element `first`.
template <class T>
struct memory {
  cl_mem handle = nullptr;
  std::size_t size = 0;
  std::size_t first = 0;
};

/// Elements in SVM or in unified shared memory. It is not a range, so nothing takes it for the host's.
template <class T>
struct device_span {
  T* data = nullptr;
  std::size_t size = 0;
};

template <class T>
device_span(T*, std::size_t) -> device_span<T>;
}  // namespace weft::opencl

namespace weft::detail::opencl {
inline driver& driver_of(device target) { return native_driver<driver>(target, dialect::opencl); }

template <class T>
weft::opencl::memory<T> memory_of(device target, const array_ref& array) {
  driver& own = opencl::driver_of(target);
  if (array.size == 0) return {};
  const block& held = block_of(lent(array, own, !std::is_const_v<T>));
  if (held.pointer != nullptr) fail("a buffer in SVM or USM has no cl_mem; ask for read_pointer or write_pointer");
  return {held.buffer, array.size, offset_of(array) / sizeof(T)};
}

template <class T>
weft::opencl::device_span<T> span_of(device target, const array_ref& array) {
  driver& own = opencl::driver_of(target);
  if (array.size == 0) return {};
  const block& held = block_of(lent(array, own, !std::is_const_v<T>));
  if (held.pointer == nullptr) fail("a buffer in a cl_mem has no pointer; ask for read or write");
  return {reinterpret_cast<T*>(held.pointer + offset_of(array)), array.size};
}

inline memory_pool::lease zeroed_usm(driver& own, std::size_t bytes) {
  require_usm(own);
  if (bytes == 0) return {};
  memory_pool::lease memory = own.memory.take(bytes, variety::device_pointer, [&](std::size_t wanted) {
    return own.allocate_by(wanted, [&](block& made) { made.allocate_pointer(wanted, true); });
  });
  own.clear(*memory, bytes);
  own.wait(lane::main);
  return memory;
}
}  // namespace weft::detail::opencl

namespace weft::opencl {
/// The in-order queue that the device's work goes to; weft keeps its reference. Throws unless it is one OpenCL device,
/// as all of these do.
[[nodiscard]] inline cl_command_queue queue_of(device target) {
  detail::opencl::context& home = detail::opencl::driver_of(target).own_context();
  cl_command_queue queue = home.enter([&] { return home.queue(detail::lane::main); });
  detail::lane_owners::note({queue, 0}, target);
  return queue;
}

/// A device in the context of `queue`, whose work goes there in order with the program's own. It retains the queue for
/// good. Throws if that runs out of order.
[[nodiscard]] inline device device_on(cl_command_queue queue) {
  return detail::lane_owners::of({queue, 0}, "opencl", [&] { return detail::opencl::driver_on(queue); });
}

/// The device's copy of a buffer or a slice, up to date for work on `queue_of(target)`. Throws if it is not a `cl_mem`.
template <detail::buffer_like Elements>
[[nodiscard]] memory<const detail::value_in<Elements>> read(device target, const Elements& elements) {
  return detail::opencl::memory_of<const detail::value_in<Elements>>(target, detail::buffer_access::array_of(elements));
}

/// As `read`, and the buffer takes what that work leaves there. Ask again after each other use of the buffer.
template <detail::changeable_buffer Elements>
[[nodiscard]] memory<detail::value_in<Elements>> write(device target, Elements&& elements) {
  return detail::opencl::memory_of<detail::value_in<Elements>>(target, detail::buffer_access::array_of(elements));
}

/// As `read`, for a buffer that is host-visible or in USM. Throws for any other.
template <detail::buffer_like Elements>
[[nodiscard]] device_span<const detail::value_in<Elements>> read_pointer(device target, const Elements& elements) {
  return detail::opencl::span_of<const detail::value_in<Elements>>(target, detail::buffer_access::array_of(elements));
}

/// As `write`, for a buffer that is host-visible or in USM. Throws for any other.
template <detail::changeable_buffer Elements>
[[nodiscard]] device_span<detail::value_in<Elements>> write_pointer(device target, Elements&& elements) {
  return detail::opencl::span_of<detail::value_in<Elements>>(target, detail::buffer_access::array_of(elements));
}

/// `size` zeros whose copy on `target` is in its own memory, as a pointer of Intel's USM. Throws if it lacks USM or
/// room.
template <detail::storable T>
[[nodiscard]] buffer<T> usm_buffer(device target, std::size_t size) {
  detail::opencl::driver& own = detail::opencl::driver_of(target);
  const std::size_t bytes = detail::bytes_for(size, sizeof(T));
  return detail::buffer_over<T>(own, detail::opencl::zeroed_usm(own, bytes), bytes);
}

/// A buffer over the program's own, which it retains; for const elements, a read-only slice. Throws if that is of
/// another context, is too short, forbids the access, or cannot have a sub-buffer at `first`.
template <class T>
  requires detail::storable<std::remove_const_t<T>>
[[nodiscard]] detail::borrowed_buffer<T> borrow(device target, memory<T> elements) {
  detail::opencl::driver& own = detail::opencl::driver_of(target);
  const std::size_t first = detail::bytes_for(elements.first, sizeof(T));
  const std::size_t bytes = detail::bytes_for(elements.size, sizeof(T));
  return detail::buffer_over<T>(
      own, detail::opencl::borrowed_block(own, elements.handle, first, bytes, !std::is_const_v<T>), bytes);
}

/// The same over USM of any kind, which must outlive it. Throws if the device cannot reach that many elements there, or
/// if they are not aligned to 16 bytes.
template <class T>
  requires detail::storable<std::remove_const_t<T>>
[[nodiscard]] detail::borrowed_buffer<T> borrow(device target, device_span<T> elements) {
  detail::opencl::driver& own = detail::opencl::driver_of(target);
  const std::size_t bytes = detail::bytes_for(elements.size, sizeof(T));
  return detail::buffer_over<T>(own, detail::opencl::borrowed_block(own, elements.data, bytes), bytes);
}
}  // namespace weft::opencl
