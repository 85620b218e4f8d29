// Arrays from and to NumPy, PyTorch and any other library that speaks DLPack. It needs DLPack's header, 0.6 or later.
#pragma once

#include <dlpack/dlpack.h>
#include <weft/runtime/buffer.hpp>
#include <weft/runtime/shared_span.hpp>

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace weft::detail::dlpack {
#ifdef DLPACK_MAJOR_VERSION
template <class Managed>
concept versioned = std::same_as<Managed, DLManagedTensorVersioned>;
inline constexpr std::uint32_t major_version = DLPACK_MAJOR_VERSION, minor_version = DLPACK_MINOR_VERSION;
inline constexpr std::uint64_t read_only = DLPACK_FLAG_BITMASK_READ_ONLY;
#else
template <class Managed>
concept versioned = false;
inline constexpr std::uint32_t major_version = 0, minor_version = 0;
inline constexpr std::uint64_t read_only = 0;
#endif

template <class Managed>
concept managed = std::same_as<Managed, DLManagedTensor> || versioned<Managed>;

/// `kDLBool`, which headers before 0.8 lack, although producers use it.
inline constexpr std::uint8_t bool_code = 6;

constexpr DLDataType type_of(scalar type) {
  const auto number_code = static_cast<std::uint8_t>(is_float(type) ? kDLFloat : is_signed(type) ? kDLInt : kDLUInt);
  return {type == scalar::boolean ? bool_code : number_code, static_cast<std::uint8_t>(width_of(type)), 1};
}

inline std::string name_of(DLDataType type) {
  const char* const kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  std::string name = type.code <= bool_code ? kinds[type.code] : concat("type ", type.code, " of width ");
  if (type.code != bool_code || type.bits != 8) name += concat(type.bits);
  return type.lanes == 1 ? name : concat(name, " in ", type.lanes, " lanes");
}

/// The number of elements, which must be compact and in row-major order.
inline std::size_t compact_size(const DLTensor& tensor) {
  if (tensor.ndim < 0 || (tensor.ndim > 0 && tensor.shape == nullptr)) fail("the DLPack tensor has no shape");
  for (int axis = 0; axis < tensor.ndim; ++axis)
    if (tensor.shape[axis] == 0) return 0;

  constexpr std::int64_t most_elements = PTRDIFF_MAX / sizeof(bits);
  std::int64_t size = 1;
  for (int axis = tensor.ndim; axis-- > 0;) {
    const std::int64_t extent = tensor.shape[axis];
    if (extent < 0 || extent > most_elements / size)
      fail("the DLPack tensor has the impossible extent ", extent, " on axis ", axis);
    if (tensor.strides != nullptr && extent != 1 && tensor.strides[axis] != size)
      fail("the DLPack tensor has the stride ", tensor.strides[axis], " on axis ", axis, ", not ", size,
           "; make it contiguous and row-major first");
    size *= extent;
  }
  return static_cast<std::size_t>(size);
}

inline array_ref elements_of(const DLTensor& tensor, scalar type, share owner) {
  // Newer producers know of devices that are outside the range of this header's enum.
  const auto device = std::bit_cast<std::int32_t>(tensor.device.device_type);
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost)
    fail("the DLPack tensor is on a device of type ", device, ", not in the host's memory; copy it there first");
  const DLDataType held = tensor.dtype, wanted = type_of(type);
  if (held.code != wanted.code || held.bits != wanted.bits || held.lanes != wanted.lanes)
    fail("the DLPack tensor holds ", name_of(held), ", not ", name_of(wanted));
  return foreign_array("the DLPack tensor", tensor.data, tensor.byte_offset, compact_size(tensor), type,
                       std::move(owner));
}

struct call_deleter {
  void operator()(auto* tensor) const {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

/// An exported tensor, with all that it points to.
template <class Managed>
struct lent {
  Managed tensor;
  std::int64_t extent;
  std::int64_t stride;
  share owner;
};
}  // namespace weft::detail::dlpack

namespace weft {
/// The elements of a `DLManagedTensor` or a `DLManagedTensorVersioned`, in place and in row-major order; `T` is const
/// unless they are to be written. Takes over the tensor, even if it throws. Throws if the tensor is null, has another
/// type, is not compact, is not in the host's memory, or is read-only when `T` is not const.
template <class T, detail::dlpack::managed Managed>
  requires element<std::remove_const_t<T>>
[[nodiscard]] shared_span<T> from_dlpack(Managed* tensor) {
  namespace dlpack = detail::dlpack;
  if (tensor == nullptr) detail::fail("from_dlpack was given a null pointer");
  using holder = std::unique_ptr<Managed, dlpack::call_deleter>;
  detail::share owner;
  owner.emplace<holder>(holder(tensor));
  if constexpr (dlpack::versioned<Managed>) {
    if (tensor->version.major != dlpack::major_version)
      detail::fail("the tensor is of DLPack ", tensor->version.major, ", not ", dlpack::major_version);
    if (!std::is_const_v<T> && (tensor->flags & dlpack::read_only) != 0)
      detail::fail("the DLPack tensor is read-only; write from_dlpack<const T>");
  }
  return detail::shared_span_access::adopt<T>(
      dlpack::elements_of(tensor->dl_tensor, detail::scalar_of<std::remove_const_t<T>>, std::move(owner)));
}

/// A tensor of one dimension, whose deleter the consumer must call. It shares the buffer's storage on the host, and may
/// outlive the buffer. The two agree until the buffer is next used on a device other than the CPU. Throws if the
/// elements cannot be fetched from their device.
template <detail::dlpack::managed Managed = DLManagedTensor, element T>
[[nodiscard]] Managed* to_dlpack(buffer<T>& values) {
  namespace dlpack = detail::dlpack;
  T* const data = values.write().data();
  auto* const kept = new dlpack::lent<Managed>{
      {}, static_cast<std::int64_t>(values.size()), 1, detail::buffer_access::array_of(values).owner};
  Managed& tensor = kept->tensor;
  tensor.dl_tensor = {data, {kDLCPU, 0}, 1, dlpack::type_of(detail::scalar_of<T>), &kept->extent, &kept->stride, 0};
  tensor.manager_ctx = kept;
  tensor.deleter = [](Managed* self) { delete static_cast<dlpack::lent<Managed>*>(self->manager_ctx); };
  if constexpr (dlpack::versioned<Managed>) tensor.version = {dlpack::major_version, dlpack::minor_version};
  return &tensor;
}

template <detail::dlpack::managed Managed = DLManagedTensor, element T>
[[nodiscard]] Managed* to_dlpack(buffer<T>&& values) {
  return to_dlpack<Managed>(values);
}
}  // namespace weft
