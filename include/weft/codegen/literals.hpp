// Spells constants so that every bit survives, whatever the locale.
#pragma once

#include <weft/codegen/dialects.hpp>
#include <weft/core/error.hpp>

#include <array>
#include <charconv>
#include <span>
#include <string>

namespace weft::detail::codegen {
template <class... Format>
std::string digits(auto number, Format... format) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format...).ptr};
}

/// Fills in a spelling.
inline std::string expand(std::string_view spelling, const language& target, const ir::instruction& each,
                          std::span<const std::string> operands = {}) {
  std::string text;
  for (std::size_t i = 0; i < spelling.size(); ++i) {
    if (spelling[i] != '$') text += spelling[i];
    else if (const char key = spelling[++i]; key == 'T') text += target.name_of(each.type);
    else if (key == 'D') text += "xyz"[each.immediate];
    else if (key == 'N' || key == 'X') text += digits(each.immediate, key == 'N' ? 10 : 16);
    else text += operands[static_cast<std::size_t>(key - '0')];
  }
  return text;
}

/// No literal spells an infinity or a NaN, and a compiler may flush a subnormal one.
constexpr bool has_literal(scalar type, bits value) {
  if (!is_float(type)) return true;
  const bits exponent = value & infinity(type);
  return exponent != infinity(type) && (exponent != 0 || (value & ~sign_bit(type)) == 0);
}

/// A constant, ready to be any operator's operand.
inline std::string literal(scalar type, bits value, const language& target) {
  if (type == scalar::boolean) return value != 0 ? "true" : "false";
  if (is_float(type)) {
    const bits magnitude = value & ~sign_bit(type);
    if (!has_literal(type, value)) {
      const ir::instruction cast{opcode::reinterpret, type};
      const std::string encoding[] = {literal(unsigned_type(type), value, target)};
      return expand(target.spell(cast), target, cast, encoding);
    }
    std::string text = type == scalar::f32 ? digits(from_bits<float>(magnitude)) : digits(from_bits<double>(magnitude));
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    if (type == scalar::f32) text += 'f';
    return magnitude == value ? text : "(-" + text + ")";
  }
  const std::string_view suffix = size_of(type) == 8 ? target.long_suffix : "";
  if (!is_signed(type))
    return concat(value < 0x10000 ? digits(value) : "0x" + digits(value, 16), size_of(type) < 4 ? "" : "u", suffix);
  if (value <= highest(type)) return concat(value, suffix);
  // The lowest integer's magnitude does not fit its own type.
  return value == lowest(type) ? concat("(-", highest(type), suffix, " - 1)") : concat("(-", 0 - value, suffix, ")");
}
}  // namespace weft::detail::codegen
