// A parameter is an array of one element, whose storage says what it is.
#pragma once

#include <weft/core/leaves.hpp>
#include <weft/runtime/launch.hpp>

#include <algorithm>
#include <cstring>
#include <vector>

namespace weft::detail {
inline bool is_parameter(const array_ref& array) {
  return array.backing != nullptr && array.backing->serves_as == storage::role::parameter;
}

inline bool has_parameters(const launch& work) {
  return std::any_of(work.arrays.begin(), work.arrays.end(), is_parameter);
}

/// A copy on the host, which no longer follows the parameter.
inline array_ref value_now(const array_ref& parameter) {
  share owner;
  auto& words = owner.emplace<std::vector<bits>>((parameter.bytes() + sizeof(bits) - 1) / sizeof(bits));
  std::memcpy(words.data(), parameter.data, parameter.bytes());
  return {words.data(), 1, parameter.element_size, true, nullptr, std::move(owner)};
}

/// Puts the values of a launch's parameters among its scalars, and forgets where they came from.
inline void read_parameters(launch& work) {
  for (std::size_t i = 0; i < work.arrays.size(); ++i) {
    if (!is_parameter(work.arrays[i])) continue;
    const ir::parameter& wanted = work.what->source.parameters[i];
    bits* next = &work.scalars[wanted.slot];
    wanted.type->each_leaf([&](scalar type, std::uint32_t offset) {
      *next++ = read_scalar(work.arrays[i].data, offset, stored_type(type));
    });
    work.arrays[i] = borrowed_array(nullptr, 0, 1);
  }
}
}  // namespace weft::detail
