// The names that each target language has taken.
#pragma once

#include <weft/core/capabilities.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace weft::detail::codegen {
/// Whether all of `name` fits `pattern`, in which `*` is any text and `#` is any number of digits.
constexpr bool fits(std::string_view name, std::string_view pattern) {
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    if (pattern.front() == '*')
      return fits(name, pattern.substr(1)) || (!name.empty() && fits(name.substr(1), pattern));
    if (pattern.front() == '#') name.remove_prefix(std::min(name.find_first_not_of("0123456789"), name.size()));
    else if (name.starts_with(pattern.front())) name.remove_prefix(1);
    else return false;
  }
  return name.empty();
}

/// Whether `name` fits one of `patterns`, each of which ends with a space.
constexpr bool is_among(std::string_view name, std::string_view patterns) {
  for (std::size_t end = 0; (end = patterns.find(' ')) != std::string_view::npos; patterns.remove_prefix(end + 1))
    if (fits(name, patterns.substr(0, end))) return true;
  return false;
}

inline constexpr std::string_view c_keywords =
    "asm auto break case char const continue default do double else enum extern float for goto if inline int long "
    "register restrict return short signed sizeof static struct switch typedef typeof union unsigned void volatile "
    "while ";

inline constexpr std::string_view common_words =
    "weft_* main bool true false *_t char# uchar# short# ushort# int# uint# long# ulong# float# double# half# min max "
    "abs NAN INFINITY NULL M_* sin cos exp log pow sqrt fma floor ceil round printf ";

inline constexpr std::string_view opencl_words = "kernel global local constant private step dot mix clamp get_* ";

inline constexpr std::string_view cuda_words =
    "class new delete this template threadIdx blockIdx blockDim gridDim sinf time index cuda* ";

constexpr bool is_reserved(std::string_view name, dialect target) {
  return is_among(name, common_words) || is_among(name, target == dialect::cuda ? cuda_words : opencl_words);
}
}  // namespace weft::detail::codegen
