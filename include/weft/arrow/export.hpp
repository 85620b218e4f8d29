#pragma once

#include <weft/arrow/abi.hpp>
#include <weft/arrow/bitmap.hpp>
#include <weft/runtime/buffer.hpp>

#include <utility>

namespace weft::detail::arrow {
/// An exported array's `private_data`.
struct lent {
  const void* buffers[2];
  share owners[2];
};

template <element T>
void lend(const buffer<T>& values, const bitmap& valid, ArrowArray* array, ArrowSchema* schema) {
  if (array == nullptr || schema == nullptr) fail("to_arrow was given a null pointer in place of a struct to fill");
  static constexpr bits nothing = 0;  // some consumers refuse a null buffer, even an empty one
  const void* data = values.empty() ? static_cast<const void*>(&nothing) : values.read().data();
  share owner = buffer_access::array_of(values).owner;
  if constexpr (scalar_of<T> == scalar::boolean) {
    const bitmap flags = packed(values.size(), [all = values.read()](std::size_t row) { return all[row] != T{}; });
    data = flags.bytes;
    owner = flags.owner;
  }

  auto* const kept = new lent{{valid.bytes, data}, {valid.owner, std::move(owner)}};
  *array = {};
  array->length = static_cast<std::int64_t>(values.size());
  array->null_count = static_cast<std::int64_t>(valid.zeros(values.size()));
  array->n_buffers = 2;
  array->buffers = kept->buffers;
  array->private_data = kept;
  array->release = [](ArrowArray* self) {
    delete static_cast<lent*>(self->private_data);
    self->release = nullptr;
  };

  *schema = {};
  schema->format = format_of(scalar_of<T>);
  schema->name = "";
  schema->flags = ARROW_FLAG_NULLABLE;
  schema->release = [](ArrowSchema* self) { self->release = nullptr; };
}
}  // namespace weft::detail::arrow

namespace weft {
/// Fills `array` and `schema`, which the consumer must release. The array shares the buffer's storage on the host, so
/// the buffer may be destroyed, but must not be written until then. Booleans are copied, as bits. Throws, with neither
/// filled, if a pointer is null or the elements cannot be fetched from their device.
template <element T>
void to_arrow(const buffer<T>& values, ArrowArray* array, ArrowSchema* schema) {
  detail::arrow::lend(values, {}, array, schema);
}

/// The same, with a null wherever `valid` is false. Also throws if the lengths differ.
template <element T>
void to_arrow(const buffer<T>& values, const buffer<bool>& valid, ArrowArray* array, ArrowSchema* schema) {
  if (valid.size() != values.size())
    detail::fail("to_arrow was given ", values.size(), " values, but the validity of ", valid.size());
  const auto is_valid = [all = valid.read()](std::size_t row) { return all[row]; };
  detail::arrow::lend(values, detail::arrow::packed(valid.size(), is_valid), array, schema);
}
}  // namespace weft
