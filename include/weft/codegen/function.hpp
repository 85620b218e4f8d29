// Prints one table as the parameters and the body of a function.
#pragma once

#include <weft/codegen/literals.hpp>
#include <weft/ir/kernel.hpp>

#include <array>
#include <string>
#include <vector>

namespace weft::detail::codegen {
inline std::string routine_name(opcode op, scalar type) {
  return concat("weft_", describe(op).name, type == scalar::f32 ? "_float" : "_double");
}

class function_printer {
 public:
  function_printer(ir::table_view code, const language& target, ir::precision mode)
      : code_(code), target_(target), mode_(mode), texts_(code.size()), uses_(code.size()) {
    for (const ir::instruction& each : code)
      for (unsigned k = 0; k < arity_of(each.op); ++k) uses_[each.operands[k]] += is_repeated(each, k) ? 2U : 1U;
    for (std::size_t i = 0; i < code.size(); ++i) print(i);
  }

  /// The declarations of a kernel's parameters.
  [[nodiscard]] const std::vector<std::string>& parameters() const { return parameters_; }
  [[nodiscard]] const std::string& body() const { return body_; }
  [[nodiscard]] const std::string& last_value() const { return texts_.back().text; }

 private:
  /// A value that is used once stays inside the expression that uses it, as long as that is this short.
  static constexpr std::size_t longest_nested = 40;

  struct fragment {
    std::string text;
    bool compound = false;  ///< needs parentheses as an operator's operand
  };

  static bool is_repeated(const ir::instruction& each, unsigned operand) {
    return each.op == opcode::lesser || each.op == opcode::greater || (each.op == opcode::begin_for && operand > 0);
  }

  [[nodiscard]] std::string spelling(const ir::instruction& each) const {
    const category kind = kind_of(each.op);
    if (kind == category::rare)
      return concat("$0 ? ", routine_name(each.op, each.type),
                    ir::parameter_count(each.op) == 2 ? "($1, $2) : $2" : "($1) : $2");
    const std::string_view arguments = arity_of(each.op) == 1 ? "($0)" : "($0, $1)";
    if (kind == category::routine && mode_ == ir::precision::exact)
      return concat(routine_name(each.op, each.type), arguments);
    if (const std::string_view own = target_.spell(each); !own.empty()) return std::string(own);
    if (kind == category::routine) return concat(describe(each.op).name, arguments);
    if (each.op == opcode::bit_not && each.type == scalar::boolean) return "!$0";

    std::string common = describe(each.op).spelling;
    const bool may_overflow = each.op == opcode::negate || each.op == opcode::add || each.op == opcode::subtract ||
                              each.op == opcode::multiply || each.op == opcode::shift_left;
    if (!may_overflow || !is_signed(each.type)) return common;
    // Signed overflow is undefined in both languages. One unsigned operand makes the operation wrap.
    return concat("($T)(", common.insert(common.find('$'), concat("(", target_.name_of(unsigned_type(each.type)), ")")),
                  ")");
  }

  [[nodiscard]] std::string expression(const ir::instruction& each, std::string_view spelling) const {
    std::array<std::string, 3> operands;
    for (unsigned k = 0; k < arity_of(each.op); ++k) {
      const fragment& operand = texts_[each.operands[k]];
      const std::size_t at = spelling.find(concat("$", k));
      const std::string_view before = spelling.substr(0, at), after = spelling.substr(at + 2);
      const bool opened =
          before.ends_with('(') || before.ends_with('[') || before.ends_with(", ") || before.ends_with(" = ");
      const bool enclosed =
          opened && (after.empty() || after[0] == ')' || after[0] == ']' || after[0] == ',' || after[0] == ';');
      operands[k] = operand.compound && !enclosed ? "(" + operand.text + ")" : operand.text;
    }
    return expand(spelling, target_, each, operands);
  }

  void line(std::string_view text) { body_.append(2 * depth_, ' ').append(text) += '\n'; }

  /// Gives instruction `i` a name of its own.
  const std::string& name(std::size_t i, std::string_view stem) { return texts_[i].text = concat(stem, names_++); }

  void declare_parameter(std::size_t i) {
    const ir::instruction& each = code_[i];
    const std::string_view extra = ir::extra_name(each.immediate);
    texts_[i].text = extra.empty() ? concat(describe(each.op).name, each.immediate) : std::string(extra);
    const bool is_array = each.op != opcode::argument;
    parameters_.push_back(concat(is_array ? target_.global : "", each.op == opcode::input ? "const " : "",
                                 target_.name_of(each.type), is_array ? "* " : " ", texts_[i].text));
  }

  void define(std::size_t i) {
    const ir::instruction& each = code_[i];
    const std::string spelled = spelling(each);
    std::string text = expression(each, spelled);
    // A wide that was loaded never changes, so reading a lane of it can wait.
    const bool pure = kind_of(each.op) == category::primitive || each.op == opcode::lane;
    if (each.op == opcode::lane || (pure && uses_[i] <= 1 && text.size() <= longest_nested)) {
      const bool is_call = spelled[0] != '$' && spelled[0] != '(' && spelled.ends_with(')');
      texts_[i] = {std::move(text), !is_call && each.op != opcode::lane};
      return;
    }
    const std::string type = expand(each.op == opcode::load_wide ? target_.wide : "$T", target_, each);
    if (each.op == opcode::thread_index) texts_[i].text = "thread";
    else if (each.op == opcode::group_index) texts_[i].text = "group";
    else name(i, "v");
    line(concat("const ", type, " ", texts_[i].text, " = ", text, ";"));
  }

  void print(std::size_t i) {
    const ir::instruction& each = code_[i];
    switch (each.op) {
      case opcode::constant: texts_[i].text = literal(each.type, each.immediate, target_); break;
      case opcode::parameter: texts_[i].text = each.immediate == 0 ? "x" : "y"; break;
      case opcode::argument:
      case opcode::input:
      case opcode::output: declare_parameter(i); break;
      case opcode::shared: line(expression(each, concat(spelling(each), " ", name(i, "shared"), "[$N];"))); break;
      case opcode::variable: line(expression(each, concat("$T ", name(i, "total"), " = $0;"))); break;
      case opcode::wide: line(expression(each, concat(target_.wide, " ", name(i, "lanes"), ";"))); break;
      case opcode::begin_if:
        line(expression(each, "if ($0) {"));
        ++depth_;
        break;
      case opcode::begin_for: {
        const std::string& counter = name(i, "i");
        line(expression(each, concat("for ($T ", counter, " = $0; ", counter, " < $1; ", counter, " += $2) {")));
        ++depth_;
        break;
      }
      case opcode::end:
        --depth_;
        line("}");
        break;
      case opcode::assign:
      case opcode::write:
      case opcode::write_wide:
      case opcode::set_lane:
      case opcode::barrier: line(expression(each, spelling(each) + ";")); break;
      default: define(i);
    }
  }

  ir::table_view code_;
  const language& target_;
  ir::precision mode_;
  std::vector<fragment> texts_;
  std::vector<unsigned> uses_;
  std::vector<std::string> parameters_;
  std::string body_;
  std::size_t depth_ = 1;
  std::size_t names_ = 0;
};
}  // namespace weft::detail::codegen
