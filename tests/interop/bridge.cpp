// The library that peers.py loads. Each function gives null, or the message of the weft::error that it met.
#include <weft/arrow.hpp>
#include <weft/dlpack.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "../programs/work.hpp"

namespace {
const char* reported(const auto& action) {
  static std::string message;
  try {
    action();
    return nullptr;
  } catch (const weft::error& failure) {
    message = failure.what();
    return message.c_str();
  }
}

/// Calls `action` with a value of the type that NumPy calls `name`.
void with_type(std::string_view name, const auto& action) {
  const auto among = [&](auto... zeros) {
    ((name == weft::detail::portable_name(weft::detail::scalar_of<decltype(zeros)>) ? action(zeros) : void()), ...);
  };
  among(false, std::int8_t{}, std::uint8_t{}, std::int16_t{}, std::uint16_t{}, std::int32_t{}, std::uint32_t{},
        std::int64_t{}, std::uint64_t{}, float{}, double{});
}

std::optional<weft::arrow_array> current;
std::optional<weft::shared_span<const float>> kept_tensor;

template <class Managed>
const char* copy_tensor(const char* type, Managed* tensor, const void** read_at, Managed** copy) {
  return reported([&] {
    with_type(type, [&]<class T>(T) {
      const auto elements = weft::from_dlpack<const T>(tensor);
      *read_at = elements.data();
      *copy = weft::to_dlpack<Managed>(weft::buffer(elements));
    });
  });
}

template <class Managed>
const char* square_in_place(Managed* tensor) {
  return reported([&] {
    const auto elements = weft::from_dlpack<float>(tensor);
    weft::from(elements).select([](auto x) { return x * x; }).into(elements);
  });
}
}  // namespace

#pragma GCC visibility push(default)
extern "C" {
bool start() {
  work::enable_backends();
  return !work::lacks_device();
}

void forget() {
  current.reset();
  kept_tensor.reset();
}

const char* arrow_open(ArrowArray* array, ArrowSchema* schema) {
  return reported([&] { current = weft::from_arrow(array, schema); });
}
const char* arrow_child_named(const char* name) {
  return reported([&] { current = current->child(name); });
}
const char* arrow_child_at(int index) {
  return reported([&] { current = current->child(index); });
}
const char* arrow_as_integers() {
  return reported([&] { current = current->as_integers(); });
}

/// Reads the current array as `type`, and exports a copy.
const char* arrow_copy(const char* type, bool nullable, const void** read_at, ArrowArray* array, ArrowSchema* schema) {
  return reported([&] {
    with_type(type, [&]<class T>(T) {
      const auto stored = [&](const auto& values) {
        if constexpr (std::same_as<T, bool>) {
          return values.to_buffer();
        } else {
          *read_at = values.data();
          return weft::buffer(values);
        }
      };
      if (!nullable) return weft::to_arrow(stored(current->values<T>()), array, schema);
      const auto [values, valid] = current->nullable<T>();
      weft::to_arrow(stored(values), valid.to_buffer(), array, schema);
    });
  });
}

/// Over the current record batch: the sum of `fares[zone]` where the zone is known and `paid[zone]` holds.
const char* arrow_query(std::int64_t* total) {
  return reported([&] {
    const auto [zones, known] = current->child("zone").nullable<std::int32_t>();
    const auto fares = weft::view(current->child("fare").values<std::int64_t>());
    const auto paid = weft::view(current->child("paid").values<bool>());
    const auto rows = weft::from(zones, known);
    *total = rows.where([=](auto zone, auto is_known) { return is_known && paid[zone]; }).sum([=](auto zone, auto) {
      return fares[zone];
    });
  });
}

const char* dlpack_keep(DLManagedTensor* tensor) {
  return reported([&] { kept_tensor = weft::from_dlpack<const float>(tensor); });
}
const char* dlpack_copy(const char* type, DLManagedTensor* tensor, const void** read_at, DLManagedTensor** copy) {
  return copy_tensor(type, tensor, read_at, copy);
}
const char* dlpack_square(DLManagedTensor* tensor) { return square_in_place(tensor); }

#ifdef DLPACK_MAJOR_VERSION
const char* dlpack_copy_versioned(const char* type, DLManagedTensorVersioned* tensor, const void** read_at,
                                  DLManagedTensorVersioned** copy) {
  return copy_tensor(type, tensor, read_at, copy);
}
const char* dlpack_square_versioned(DLManagedTensorVersioned* tensor) { return square_in_place(tensor); }
#endif
}
#pragma GCC visibility pop
