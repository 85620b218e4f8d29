// CUDA's own pointers and streams, lent and borrowed.
#pragma once

#include <weft/cuda/discover.hpp>
#include <weft/runtime/borrowing.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace weft::cuda {
/// Elements in memory that a CUDA device can reach. It is not a range, so nothing takes it for the host's.
template <class T>
struct device_span {
  T* data = nullptr;
  std::size_t size = 0;
};

template <class T>
device_span(T*, std::size_t) -> device_span<T>;
}  // namespace weft::cuda

namespace weft::detail::cuda {
inline driver& driver_of(device target) { return native_driver<driver>(target, dialect::cuda); }

template <class T>
weft::cuda::device_span<T> span_of(device target, const array_ref& array) {
  driver& own = cuda::driver_of(target);
  if (array.size == 0) return {};
  return {reinterpret_cast<T*>(address_of(lent(array, own, !std::is_const_v<T>)) + offset_of(array)), array.size};
}

/// How many of `bytes` from `address` are allocated. Memory that was mapped in pieces has a range for each.
inline std::size_t allocated_from(const void* address, std::size_t bytes) {
  void* found = nullptr;
  constexpr unsigned version = 12080;
  if (failed(cudart().driver_function("cuMemGetAddressRange", &found, version, cudaEnableDefault, nullptr)) ||
      found == nullptr)
    return bytes;
  const auto range_at = reinterpret_cast<int (*)(unsigned long long*, std::size_t*, unsigned long long)>(found);
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  std::size_t reach = 0, size = 0;
  for (unsigned long long start = 0; reach < bytes && range_at(&start, &size, first + reach) == 0;)
    reach = start + size - first;
  return reach != 0 ? reach : bytes;  // the driver has no range for some kinds of memory
}

inline memory_pool::lease borrowed_block(driver& own, const void* address, std::size_t bytes) {
  if (bytes == 0) return {};
  context& home = own.own_context();
  auto made = std::make_unique<block>(home);
  home.enter([&] {
    cudaPointerAttributes found{};
    if (address == nullptr || failed(cudart().pointer_attributes(&found, address)) ||
        found.type == cudaMemoryTypeUnregistered)
      fail("a borrowed pointer is not to CUDA's memory; give the host's as a std::span");
    if (found.type == cudaMemoryTypeDevice && found.device != home.ordinal())
      fail("a pointer into CUDA device ", found.device, " cannot be borrowed for device ", home.ordinal());
    if (found.devicePointer == nullptr)
      fail("a borrowed pointer is to memory that CUDA device ", home.ordinal(), " has not mapped");
    require_alignment(found.devicePointer);
    if (const std::size_t there = allocated_from(found.devicePointer, bytes); there < bytes)
      fail(bytes, " bytes cannot be borrowed from a pointer that has ", there);
    made->address = found.devicePointer;
    if (found.type == cudaMemoryTypeHost) made->host_address = found.hostPointer;
  });
  return memory_pool::unpooled(std::move(made));
}
}  // namespace weft::detail::cuda

namespace weft::cuda {
/// The stream that the device's work goes to. Throws unless it is one CUDA device, as all of these do.
[[nodiscard]] inline cudaStream_t stream_of(device target) {
  detail::cuda::context& home = detail::cuda::driver_of(target).own_context();
  cudaStream_t stream = home.enter([&] { return home.stream(detail::lane::main); });
  detail::lane_owners::note({stream, home.ordinal()}, target);
  return stream;
}

/// A device whose work goes to `stream`, in order with the program's own. The stream must outlive all use of the
/// device, and every buffer and program that has been on it. Null is the legacy stream of the current device.
[[nodiscard]] inline device device_on(cudaStream_t stream) {
  using namespace detail::cuda;
  if (stream == cudaStreamPerThread)
    detail::fail("cudaStreamPerThread cannot be borrowed, since it is another stream on each thread");
  if (stream == nullptr) stream = cudaStreamLegacy;
  int ordinal = 0;
  if (const cudaError_t status = cudart().device_of_stream(stream, &ordinal); failed(status))
    detail::fail("a stream cannot be borrowed: ", describe(status));
  return detail::lane_owners::of({stream, ordinal}, "cuda", [&] { return driver_for(ordinal, stream); });
}

/// The device's copy of a buffer or a slice, up to date for work on `stream_of(target)`.
template <detail::buffer_like Elements>
[[nodiscard]] device_span<const detail::value_in<Elements>> read(device target, const Elements& elements) {
  return detail::cuda::span_of<const detail::value_in<Elements>>(target, detail::buffer_access::array_of(elements));
}

/// As `read`, and the buffer takes what that work leaves there. Ask again after each other use of the buffer.
template <detail::changeable_buffer Elements>
[[nodiscard]] device_span<detail::value_in<Elements>> write(device target, Elements&& elements) {
  return detail::cuda::span_of<detail::value_in<Elements>>(target, detail::buffer_access::array_of(elements));
}

/// A buffer over the program's device, managed or mapped memory, which must outlive it; for const elements, a read-only
/// slice. Throws if the device cannot reach that many elements there, or if they are not aligned to 16 bytes.
template <class T>
  requires detail::storable<std::remove_const_t<T>>
[[nodiscard]] detail::borrowed_buffer<T> borrow(device target, device_span<T> elements) {
  detail::cuda::driver& own = detail::cuda::driver_of(target);
  const std::size_t bytes = detail::bytes_for(elements.size, sizeof(T));
  return detail::buffer_over<T>(own, detail::cuda::borrowed_block(own, elements.data, bytes), bytes);
}
}  // namespace weft::cuda
