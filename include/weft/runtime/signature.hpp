// What a driver tells of hand-written source.
#pragma once

#include <weft/core/scalar.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::detail {
/// As far as the platform tells.
struct source_parameter {
  /// An `other` is one that weft has nothing for, such as an image.
  enum kind : std::uint8_t { array, value, shared, array_or_value, other } what = value;
  std::string type = {};  ///< of a value or an element, in the source's language; if empty, `is_const` is not known
  std::size_t size = 0;   ///< of that type; 0 if it is not known
  std::optional<scalar> number = {};  ///< if that type is a number, or a vector of them
  bool is_const = false;
};

struct kernel_signature {
  std::string name;
  std::string entry;  ///< the name in the binary
  std::vector<source_parameter> parameters = {};
  std::array<unsigned, 3> group{};  ///< the one size that it allows; else zeros
};

struct compiled_source {
  std::vector<kernel_signature> kernels;
  std::string binary;
};
}  // namespace weft::detail
