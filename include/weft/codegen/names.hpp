// Names from a user's program, as generated source can spell them.
#pragma once

#include <weft/codegen/reserved_words.hpp>
#include <weft/core/capabilities.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace weft::detail::codegen {
/// `text` as an identifier of C, with no underscore at its start and never two in a row. Two texts may give the same.
inline std::string identifier(std::string_view text) {
  std::string name;
  bool after_gap = false;
  for (const char each : text) {
    const bool is_kept = (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || (each >= '0' && each <= '9');
    if (std::exchange(after_gap, !is_kept) && is_kept && !name.empty()) name += '_';
    if (is_kept) name += each;
  }
  if (name.empty()) return "unnamed";
  if (name.front() <= '9') name.insert(0, 1, 'n');
  if (text.ends_with('_') || is_among(name, c_keywords)) name += '_';
  return name;
}

/// `name` if a kernel or a function may have it in `target`, and else a close one that it may have. Such a name also
/// suits a field or a variable.
inline std::string exported_name(std::string_view name, dialect target) {
  const std::string plain = identifier(name);
  if (!is_reserved(plain, target)) return plain;
  const std::string marked = plain.ends_with('_') ? plain : plain + '_';
  return is_reserved(marked, target) ? "user_" + marked : marked;
}
}  // namespace weft::detail::codegen
