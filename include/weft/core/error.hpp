#pragma once

#include <weft/core/platform.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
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

/// A text, which a number may follow. Each message's own code only lists these, since a file has hundreds.
struct text_piece {
  explicit text_piece(std::string_view whole) : text(whole) {}
  template <std::integral T>
  explicit text_piece(T number) : magnitude(static_cast<std::uint64_t>(number)), has_number(true) {
    if constexpr (std::signed_integral<T>)
      if (number < 0) text = "-", magnitude = 0 - magnitude;
  }

  std::string_view text;
  std::uint64_t magnitude = 0;
  bool has_number = false;
};

WEFT_COLD inline std::string joined_text(std::initializer_list<text_piece> pieces) {
  std::string text;
  for (const text_piece& each : pieces) {
    text += each.text;
    if (each.has_number) text += std::to_string(each.magnitude);
  }
  return text;
}

[[noreturn]] WEFT_COLD inline void fail_with(std::initializer_list<text_piece> pieces) {
  throw error(joined_text(pieces));
}

/// Joins strings and integers, whatever the locale.
template <class... Parts>
WEFT_COLD std::string concat(const Parts&... parts) {
  return joined_text({text_piece(parts)...});
}

template <class... Parts>
[[noreturn]] WEFT_COLD void fail(const Parts&... parts) {
  fail_with({text_piece("weft: "), text_piece(parts)...});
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
