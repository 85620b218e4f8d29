// The structs of Apache Arrow's C Data Interface. Its specification fixes their layout, their names and the macro that
// lets several libraries declare them in one program.
#pragma once

#include <weft/core/scalar.hpp>

#include <cstdint>

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

extern "C" {
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};
}
#endif

namespace weft::detail::arrow {
constexpr const char* format_of(scalar type) {
  constexpr const char* formats[] = {"b", "c", "C", "s", "S", "i", "I", "l", "L", "f", "g"};
  return formats[static_cast<unsigned>(type)];
}
}  // namespace weft::detail::arrow
