// An expression as text, and where it needs parentheses.
#pragma once

#include <weft/ir/table.hpp>

#include <string>
#include <string_view>

namespace weft::detail::codegen {
/// How tightly an expression holds together, the tightest first. Shifts and bit operators count as `loose`, and take
/// only `unary` operands bare, as few readers are sure of their precedence.
enum class binding : std::uint8_t { unary, product, sum, comparison, loose };

struct fragment {
  std::string text;
  binding holds = binding::unary;
  bool is_nested = false;  ///< it is an operation's own text, and not a name

  /// A negative one has parentheses, which it needs only beside an operator.
  static fragment of_literal(const std::string& text) {
    return text.starts_with("(-") ? fragment{text.substr(1, text.size() - 2), binding::sum} : fragment{text};
  }

  [[nodiscard]] std::string within(binding loosest) const { return holds <= loosest ? text : "(" + text + ")"; }
};

inline binding binding_of(opcode op, std::string_view spelling) {
  const bool is_call = spelling[0] != '$' && spelling[0] != '(' && spelling.ends_with(')');
  if (op == opcode::bit_not || op == opcode::lane || op == opcode::join || is_call || spelling.starts_with("($T)") ||
      spelling.starts_with("$T("))
    return binding::unary;
  if (op == opcode::multiply || op == opcode::divide) return binding::product;
  if (op == opcode::add || op == opcode::subtract || op == opcode::flat) return binding::sum;
  return op == opcode::equal || op == opcode::less || op == opcode::less_equal ? binding::comparison : binding::loose;
}

/// The loosest that an operand may be, to stand bare between `before` and `after` in the spelling of `op`.
inline binding room_for(opcode op, std::string_view before, std::string_view after) {
  const bool opened = before.ends_with('(') || before.ends_with('[') || before.ends_with(", ") ||
                      before.ends_with(" = ") || before.ends_with("return ");
  if (opened && (after.empty() || std::string_view(")],;").find(after[0]) != std::string_view::npos))
    return binding::loose;
  if (before.ends_with(')')) return binding::unary;  // of a cast
  switch (op) {
    case opcode::multiply:
    case opcode::divide: return before.empty() ? binding::product : binding::unary;
    case opcode::add:
    case opcode::subtract:
    case opcode::flat: return before.empty() ? binding::sum : binding::product;
    case opcode::equal:
    case opcode::less:
    case opcode::less_equal: return binding::sum;
    case opcode::select: return binding::comparison;
    default: return binding::unary;
  }
}
}  // namespace weft::detail::codegen
