// Looks at values whose type is known only at run time.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/core/scalar.hpp>

#include <algorithm>
#include <cstring>

namespace weft::detail::check::inline WEFT_BUILD {
inline bits load(const void* address, scalar type) {
  bits value = 0;
  std::memcpy(&value, address, size_of(type));
  return wrap(type, value);
}

constexpr double as_double(scalar type, bits real) {
  return type == scalar::f32 ? from_bits<float>(real) : from_bits<double>(real);
}

constexpr bool is_nan(scalar type, bits value) { return is_float(type) && (value & ~sign_bit(type)) > infinity(type); }

/// How many steps from one float to the next lead from `a` to `b`. The two zeros are a step apart.
constexpr bits ulps_between(scalar type, bits a, bits b) {
  const auto rank = [=](bits x) {
    return (x & sign_bit(type)) != 0 ? wrap(unsigned_type(type), ~x) : x | sign_bit(type);
  };
  return std::max(rank(a), rank(b)) - std::min(rank(a), rank(b));
}
}  // namespace weft::detail::check::inline WEFT_BUILD
