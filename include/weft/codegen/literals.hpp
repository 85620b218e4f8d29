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
  constexpr const char* vectors[] = {"b", "i8", "u8", "i16", "u16", "i", "u", "i64", "u64", "", "d"};
  std::string text;
  for (std::size_t i = 0; i < spelling.size(); ++i) {
    if (spelling[i] != '$') text += spelling[i];
    else if (const char key = spelling[++i]; key == 'T') text += target.name_of(each.type);
    else if (key == 'V') text += vectors[to_bits(each.type)];
    else if (key == 'D') text += "xyzw"[each.immediate];
    else if (key == 'N' || key == 'X') text += digits(each.immediate, key == 'N' ? 10 : 16);
    else text += operands[static_cast<std::size_t>(key - '0')];
  }
  return text;
}

/// `text` as a `type`: with the same bits if `op` is `reinterpret`, and else converted. It must be fit to be an
/// operand.
inline std::string cast_to(opcode op, scalar type, const std::string& text, const language& target) {
  const ir::instruction cast{op, type};
  return expand(op == opcode::reinterpret ? target.spell(cast) : target.cast, target, cast, {&text, 1});
}

/// A qualifier, which a language may lack, and what it qualifies.
inline std::string qualified(std::string_view qualifier, std::string_view text) {
  return concat(qualifier, qualifier.empty() ? "" : " ", text);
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
    if (!has_literal(type, value))
      return cast_to(opcode::reinterpret, type, literal(unsigned_type(type), value, target), target);
    std::string text = type == scalar::f32 ? digits(from_bits<float>(magnitude)) : digits(from_bits<double>(magnitude));
    // glslang reads a float as a double, and rounding twice misses this one.
    if (target.is_shader && type == scalar::f32 && text == "7.038531e-26") text = "7.0385307e-26";
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    text += type == scalar::f32 ? "f" : target.double_suffix;
    return magnitude == value ? text : "(-" + text + ")";
  }
  if (target.is_shader && size_of(type) < 4)
    return cast_to(opcode::convert, type, digits(from_bits<std::int64_t>(value)), target);
  const std::string_view suffix = size_of(type) == 8 ? target.long_suffix : "";
  if (!is_signed(type))
    return concat(value < 0x10000 ? digits(value) : "0x" + digits(value, 16), size_of(type) < 4 ? "" : "u", suffix);
  if (value <= highest(type)) return concat(value, suffix);
  // The lowest integer's magnitude does not fit its own type.
  return value == lowest(type) ? concat("(-", highest(type), suffix, " - 1)") : concat("(-", 0 - value, suffix, ")");
}
}  // namespace weft::detail::codegen
