#pragma once

#include <cstddef>

namespace weft::detail::ir {
/// A pass's working array, of zeros at first. A std::vector takes several times as many steps of constant evaluation.
template <class T>
struct scratch {
  T* const at;

  constexpr explicit scratch(std::size_t size) : at(new T[size + 1]()) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  constexpr ~scratch() { delete[] at; }
};
}  // namespace weft::detail::ir
