#pragma once

#include <weft/core/platform.hpp>

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft {
/// What every run-time mistake throws. The message gives the cause and the values involved.
class WEFT_SHARED error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};
}  // namespace weft

namespace weft::detail {
inline void append(std::string& text, std::string_view part) { text += part; }
WEFT_COLD inline void append(std::string& text, std::integral auto number) { text += std::to_string(number); }

/// Joins strings and integers, whatever the locale.
template <class... Parts>
WEFT_COLD std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn]] WEFT_COLD void fail(const Parts&... parts) {
  throw error(concat("weft: ", parts...));
}

/// The error for a zero divisor or a bad index, which a run over fewer rows may not meet.
class WEFT_SHARED row_fault : public error {
 public:
  explicit row_fault(std::string_view message) : error(concat("weft: ", message)) {}
};

/// Reports a broken invariant of weft's own, as opposed to a user's mistake.
[[noreturn]] WEFT_COLD inline void internal_error(std::string_view what) { fail("internal error: ", what); }

/// False, but only once instantiated: the condition of a `static_assert` that marks a misuse.
template <class...>
inline constexpr bool never = false;
}  // namespace weft::detail
