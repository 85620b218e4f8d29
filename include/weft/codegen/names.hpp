// Names from a user's program, as generated source can spell them.
#pragma once

#include <weft/codegen/reserved.hpp>
#include <weft/core/capabilities.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace weft::detail::codegen {
/// Whether all of `name` fits `pattern`, in which `*` is any text, `#` any number of digits, and `^` a capital.
inline bool fits(std::string_view name, std::string_view pattern) {
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    const char wanted = pattern.front();
    if (wanted == '*') {
      while (!name.empty() && !fits(name, pattern.substr(1))) name.remove_prefix(1);
      return fits(name, pattern.substr(1));
    }
    if (wanted == '#') name.remove_prefix(std::min(name.find_first_not_of("0123456789"), name.size()));
    else if (wanted == '^' ? !name.empty() && name[0] >= 'A' && name[0] <= 'Z' : name.starts_with(wanted))
      name.remove_prefix(1);
    else return false;
  }
  return name.empty();
}

/// Whether `name` fits one of `patterns`, each of which is followed by a space.
inline bool is_among(std::string_view name, std::string_view patterns) {
  for (std::size_t end = 0; (end = patterns.find(' ')) != std::string_view::npos; patterns.remove_prefix(end + 1))
    if (fits(name, patterns.substr(0, end))) return true;
  return false;
}

/// Whether `name` is one of `stems`, alone or with one of `endings`.
inline bool is_among(std::string_view name, std::string_view stems, std::string_view endings) {
  for (std::size_t size = 1; size < name.size(); ++size)
    if (is_among(name.substr(size), endings) && is_among(name.substr(0, size), stems)) return true;
  return is_among(name, stems);
}

inline bool is_reserved(std::string_view name, dialect target) {
  if (is_among(name, reserved::everywhere)) return true;
  if (target == dialect::vulkan) return is_among(name, reserved::vulkan) || is_among(name, reserved::math);
  if (target == dialect::metal)
    return is_among(name, reserved::metal) || is_among(name, reserved::cpp_keywords) || is_among(name, reserved::math);
  if (target == dialect::opencl) return is_among(name, reserved::opencl) || is_among(name, reserved::math);
  constexpr std::string_view float_types = "f# f#x l _r f#_r f#x_r l_r ";
  return is_among(name, reserved::cpp_keywords) || is_among(name, reserved::cuda) ||
         is_among(name, reserved::math, float_types) || is_among(name, reserved::cuda_math, float_types) ||
         is_among(name, reserved::c_library, "_r _l _unlocked ");
}

/// `text` as an identifier of C, with no underscore at its start and never two in a row. A very long one is cut.
/// Two texts may give the same.
inline std::string identifier(std::string_view text) {
  // PoCL names files after a kernel, and aborts if such a name passes the file system's 255 bytes.
  constexpr std::size_t longest = 128;
  std::string name;
  bool after_gap = false;
  for (const char each : text.substr(0, longest)) {
    const bool is_kept = (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || (each >= '0' && each <= '9');
    if (std::exchange(after_gap, !is_kept) && is_kept && !name.empty()) name += '_';
    if (is_kept) name += each;
  }
  if (name.empty()) return "unnamed";
  if (name.front() <= '9') name.insert(0, 1, 'n');
  if (text.ends_with('_') || is_among(name, reserved::c_keywords)) name += '_';
  return name;
}

/// `name` if a kernel or a function may have it in `target`, and else a close one that it may have. Such a name also
/// suits a field or a variable.
inline std::string exported_name(std::string_view name, dialect target) {
  const std::string plain = identifier(name), marked = plain.ends_with('_') ? plain : plain + '_';
  for (const std::string& choice : {plain, marked, "user_" + plain})
    if (!is_reserved(choice, target)) return choice;
  return "user_" + marked;
}
}  // namespace weft::detail::codegen
