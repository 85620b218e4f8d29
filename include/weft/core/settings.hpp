// Reads the WEFT_ environment variables.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>

#include <string>
#include <string_view>

namespace weft::detail {
[[noreturn]] WEFT_COLD inline void bad_setting(std::string_view name, std::string_view value,
                                               std::string_view expected) {
  fail(name, " is \"", value, "\", but must be ", expected);
}

/// The number that `text` spells in decimal digits, or -1 if it spells none below a million.
constexpr int parse_count(std::string_view text) {
  int number = text.empty() || text.size() > 6 ? -1 : 0;
  for (const char digit : text) number = number < 0 || digit < '0' || digit > '9' ? -1 : 10 * number + (digit - '0');
  return number;
}
}  // namespace weft::detail
