// Prints one table as the parameters and the body of a function.
#pragma once

#include <weft/codegen/atomics.hpp>
#include <weft/codegen/comments.hpp>
#include <weft/codegen/exactness.hpp>
#include <weft/codegen/fragment.hpp>
#include <weft/codegen/metal.hpp>
#include <weft/codegen/places.hpp>
#include <weft/codegen/substitutes.hpp>
#include <weft/codegen/uses.hpp>
#include <weft/ir/kernel.hpp>

#include <array>
#include <string>
#include <vector>

namespace weft::detail::codegen {
inline std::string routine_name(opcode op, scalar type) {
  return concat("weft_", describe(op).name, type == scalar::f32 ? "_float" : type == scalar::f64 ? "_double" : "");
}

/// Whether an operation is printed as a call of a function that weft defines.
constexpr bool is_supplied(const ir::instruction& each, const language& target, ir::precision mode) {
  const category kind = kind_of(each.op);
  const bool is_metal = target.which == dialect::metal;
  if (kind != category::routine)
    return kind == category::rare || ((target.is_shader || (is_metal && !is_float(each.type))) && has_substitute(each));
  return (mode == ir::precision::exact && each.immediate != ir::loosely) ||
         ((target.is_shader || is_metal) && target.spell(each).empty());
}

class function_printer {
 public:
  /// A user's kernel comes with the `names` of its parameters and attachments.
  function_printer(ir::table_view code, const language& target, ir::precision mode, const symbols* names = nullptr)
      : code_(code),
        target_(target),
        mode_(mode),
        symbols_(names),
        texts_(code.size()),
        // OpenCL C contracts only within an expression.
        uses_(code, target.which == dialect::opencl && mode == ir::precision::fast) {
    for (std::size_t i = 0; i < code.size(); ++i) print(i);
  }

  /// The declarations of a pattern's parameters.
  [[nodiscard]] const std::vector<declared_parameter>& parameters() const { return parameters_; }
  /// What a shader declares outside the function.
  [[nodiscard]] const std::string& shared_arrays() const { return shared_arrays_; }
  [[nodiscard]] const std::string& body() const { return body_; }
  [[nodiscard]] const std::string& last_value() const { return texts_.back().text; }

 private:
  /// A value that is used once stays inside the expression that uses it, as long as that is this short.
  static constexpr std::size_t longest_nested = 68;

  [[nodiscard]] std::string spelling(const ir::instruction& each) const {
    const category kind = kind_of(each.op);
    if (each.op == opcode::atomic)
      return target_.which == dialect::metal ? spell_metal_atomic(code_, each, target_)
                                             : spell_atomic(each, target_.which);
    if (each.op == opcode::call || each.op == opcode::pure_call) return call(each);
    if (each.op == opcode::convert)
      return target_.is_shader && is_float(each.type) && is_integer(code_[each.operands[0]].type)
                 ? hidden(target_.cast)
                 : std::string(target_.cast);
    if (target_.is_shader && is_argument_array(code_[each.operands[0]]) && arity_of(each.op) != 0)
      return addressed_access(each);
    if (each.op == opcode::report) return "weft_report(faults, $0, 0x$Xu, $1)";
    if (kind == category::rare)
      return concat("$0 ? ", routine_name(each.op, each.type),
                    ir::parameter_count(each.op) == 2 ? "($1, $2) : $2" : "($1) : $2");
    const std::string_view arguments = arity_of(each.op) == 1   ? "($0)"
                                       : arity_of(each.op) == 2 ? "($0, $1)"
                                                                : "($0, $1, $2)";
    if (is_supplied(each, target_, mode_)) return concat(routine_name(each.op, each.type), arguments);
    if (const std::string_view own = target_.spell(each); !own.empty()) return std::string(own);
    if (kind == category::routine) return concat(describe(each.op).name, arguments);
    if (each.op == opcode::bit_not && each.type == scalar::boolean) return "!$0";
    if (each.op == opcode::less && is_literal(each.operands[0])) return "$1 > $0";
    if (each.op == opcode::less_equal && is_literal(each.operands[0])) return "$1 >= $0";

    std::string common = describe(each.op).spelling;
    const bool may_overflow = each.op == opcode::negate || each.op == opcode::add || each.op == opcode::subtract ||
                              each.op == opcode::multiply || each.op == opcode::shift_left;
    if (!may_overflow || !is_signed(each.type) || target_.is_shader) return common;
    // Signed overflow is undefined in CUDA and OpenCL C. One unsigned operand makes the operation wrap, but nvcc warns
    // if that changes a literal's sign.
    const std::string cast = concat("(", target_.name_of(unsigned_type(each.type)), ")");
    if (each.op != opcode::negate && is_literal(each.operands[1]) &&
        code_[each.operands[1]].immediate > highest(each.type))
      common.insert(common.find("$1"), cast);
    return concat("($T)(", common.insert(common.find('$'), cast), ")");
  }

  /// A table passes a bool as a byte, and GLSL does not convert between those by itself.
  [[nodiscard]] std::string call(const ir::instruction& each) const {
    const ir::external_function& function = symbols_->function_of(each);
    if (!target_.is_shader) return concat(function.name, function.arity == 0 ? "()" : "($0)");
    std::string text = ")";
    ir::id list = each.operands[0];
    for (unsigned k = function.arity; k-- > 0; list = code_[list].operands[0]) {
      const std::string& argument = texts_[k == 0 ? list : code_[list].operands[1]].text;
      text.insert(0, concat(k == 0 ? "" : ", ", (function.bools >> k & 1) != 0 ? "bool(" + argument + ")" : argument));
    }
    text = concat(function.name, "(", text);
    return each.type == scalar::u8 ? "$T(" + text + ")" : text;
  }

  [[nodiscard]] bool is_literal(ir::id i) const { return code_[i].op == opcode::constant; }

  /// C widens the second operand of integer arithmetic by itself.
  [[nodiscard]] const fragment& operand_of(const ir::instruction& each, unsigned k) const {
    const ir::instruction& operand = code_[each.operands[k]];
    const scalar from = code_[operand.operands[0]].type;
    const bool is_implied = !target_.is_shader && k == 1 && (each.op == opcode::add || each.op == opcode::multiply) &&
                            operand.op == opcode::convert && texts_[each.operands[k]].is_nested &&
                            is_integer(each.type) && is_integer(from) && size_of(from) < size_of(each.type);
    return texts_[is_implied ? operand.operands[0] : each.operands[k]];
  }

  [[nodiscard]] std::string expression(const ir::instruction& each, std::string_view spelling) const {
    std::array<std::string, 3> operands;
    for (unsigned k = 0; k < arity_of(each.op); ++k)
      if (const std::size_t at = spelling.find(concat("$", k)); at != std::string_view::npos)
        operands[k] = operand_of(each, k).within(room_for(each.op, spelling.substr(0, at), spelling.substr(at + 2)));
    for (unsigned k = 0; target_.is_shader && k < arity_of(each.op); ++k)
      if (must_hide(code_, each, k)) operands[k] = hidden(texts_[each.operands[k]].text);
    return expand(spelling, target_, each, operands);
  }

  /// The opposite of a bool. Compilers warn of a bare `!` beside a comparison or a `&`, so it binds as a comparison.
  [[nodiscard]] fragment negation(ir::id i) const {
    const ir::instruction& each = code_[i];
    if (texts_[i].is_nested && each.op == opcode::bit_not) return texts_[each.operands[0]];
    if (texts_[i].is_nested && each.op == opcode::equal) return {expression(each, "$0 != $1"), binding::comparison};
    if (texts_[i].is_nested && each.op == opcode::less && !is_float(code_[each.operands[0]].type))
      return {expression(each, is_literal(each.operands[0]) ? "$1 <= $0" : "$0 >= $1"), binding::comparison};
    return {"!" + texts_[i].within(binding::unary), binding::comparison};
  }

  void line(std::string_view text) { body_.append(2 * open_.size() + 2, ' ').append(text) += '\n'; }

  /// Gives instruction `i` a name of its own.
  const std::string& name(std::size_t i, std::string_view stem) {
    return texts_[i].text = concat(uses_.stem(i, stem), names_++);
  }

  void declare_parameter(std::size_t i) {
    const ir::instruction& each = code_[i];
    const std::string_view extra = ir::extra_name(each.immediate);
    texts_[i].text = extra.empty() ? concat(describe(each.op).name, each.immediate) : std::string(extra);
    if (target_.which == dialect::metal && extra == "thread") texts_[i].text += "_number";  // that is a keyword
    parameters_.push_back(
        each.op == opcode::argument
            ? declared_parameter::value(target_, each.type, texts_[i].text)
            : declared_parameter::array(target_, each.op == opcode::input, target_.name_of(each.type), texts_[i].text));
  }

  void define(std::size_t i) {
    const ir::instruction& each = code_[i];
    const std::string spelled = spelling(each);
    const bool negates = each.op == opcode::bit_not && each.type == scalar::boolean;
    auto [text, holds, unused] =
        negates ? negation(each.operands[0]) : fragment{expression(each, spelled), binding_of(each.op, spelled)};
    if (const ir::instruction& place = code_[each.operands[0]];
        each.op == opcode::fetch && code_[place.operands[2]] != always)
      text = concat(expression(place, "$2 ? "), text, " : ", literal(each.type, 0, target_));
    const bool is_precise = target_.is_shader && needs_precise(each);
    const bool may_nest =
        uses_.may_nest(i) && (!is_precise || (!uses_.is_unused(i) && needs_precise(uses_.user_of(i))));
    if (each.op == opcode::read && uses_.is_current(i)) {
      texts_[i].text = text;
    } else if (uses_.must_nest(i) || (may_nest && (text.size() <= longest_nested || uses_.is_condition(i)))) {
      texts_[i] = {std::move(text), holds, true};
    } else if (uses_.is_unused(i) && kind_of(each.op) == category::statement) {
      line(text + (each.op == opcode::report ? ";  // " + cause_comment(each.immediate, *symbols_) : ";"));
    } else {
      constexpr const char* ids[] = {"local_id_$D", "group_id_$D", "group_size_$D", "global_id_$D"};
      if (each.op >= opcode::thread_index && each.op <= opcode::global_index)
        texts_[i].text = expand(ids[to_bits(each.op) - to_bits(opcode::thread_index)], target_, each);
      else name(i, "v");
      line(concat(is_precise ? "precise " : "const ",
                  expand(each.op == opcode::load_wide ? target_.wide : "$T", target_, each), " ", texts_[i].text, " = ",
                  text, ";"));
    }
  }

  void open(std::size_t i, std::string_view text) {
    line(expression(code_[i], text));
    open_.push_back(static_cast<ir::id>(i));
  }

  /// A branch on the opposite of the one that has just ended is its `else`.
  void open_branch(std::size_t i) {
    const auto negates = [&](ir::id a, ir::id b) {
      return code_[a].op == opcode::bit_not && code_[a].operands[0] == b;
    };
    const ir::id now = code_[i].operands[0], before = code_[closed_].operands[0];
    if (closed_at_ != body_.size() || code_[closed_].op != opcode::begin_if ||
        !(negates(now, before) || negates(before, now)))
      return open(i, "if ($0) {");
    body_.replace(body_.size() - 1, 1, " else {\n");
    open_.push_back(static_cast<ir::id>(i));
    elses_.push_back(open_.back());
  }

  /// A branch that only jumps takes one line, and has no `else`.
  void close(std::size_t i) {
    closed_ = open_.back();
    open_.pop_back();
    const opcode last = code_[i - 1].op;
    if (closed_ + 2 == i && code_[closed_].op == opcode::begin_if && last >= opcode::break_ &&
        last <= opcode::return_) {
      body_.erase(body_.rfind('{'));
      body_ += concat(describe(last).spelling, ";\n");
      closed_at_ = 0;
    } else {
      line("}");
      closed_at_ = body_.size();
    }
    if (!elses_.empty() && elses_.back() == closed_) elses_.pop_back(), closed_at_ = 0;
  }

  void print(std::size_t i) {
    const ir::instruction& each = code_[i];
    switch (each.op) {
      case opcode::constant: texts_[i] = fragment::of_literal(literal(each.type, each.immediate, target_)); break;
      case opcode::parameter: texts_[i].text = expand("$D", target_, each); break;
      case opcode::argument:
      case opcode::input:
      case opcode::output:
        if (symbols_ == nullptr) return declare_parameter(i);
        [[fallthrough]];
      case opcode::given:
      case opcode::grid_size:
      case opcode::table: texts_[i].text = symbols_->name_of(each); break;
      case opcode::place:
        texts_[i].text = expression(each, spell_place(each, code_[each.operands[0]], target_, symbols_));
        break;
      case opcode::shared: {
        const std::string text = expression(each, concat(spelling(each), " ", name(i, "shared"), "[$N];"));
        if (target_.is_shader) shared_arrays_ += text + "\n";
        else line(text);
        break;
      }
      case opcode::sized_shared:
        if (target_.is_shader) shared_arrays_ += symbols_->sized_array(each, name(i, "shared"));
        else
          line(
              expression(each, concat(target_.shared, "$T* const ", name(i, "shared"), " = (", target_.shared, "$T*)((",
                                      target_.shared, "char*)weft_shared + ", symbols_->name_of(each), ");")));
        break;
      case opcode::local: line(expression(each, concat("$T ", name(i, "array"), "[$N];"))); break;
      case opcode::variable: line(expression(each, concat("$T ", name(i, "var"), " = $0;"))); break;
      case opcode::wide: line(expression(each, concat(target_.wide, " ", name(i, "lanes"), ";"))); break;
      case opcode::begin_if: open_branch(i); break;
      case opcode::begin_for: {
        const std::string& counter = name(i, "i");
        open(i, concat("for ($T ", counter, " = $0; ", counter, " < $1; ", counter, " += $2) {"));
        break;
      }
      case opcode::begin_loop: open(i, "for (;;) {"); break;
      case opcode::loop_while:
        if (code_[each.operands[0]] != always) line(concat("if (", negation(each.operands[0]).text, ") break;"));
        break;
      case opcode::end: close(i); break;
      case opcode::result: line(expression(each, "return $0;")); break;
      default:
        if (!ir::checks_loops(each)) define(i);
    }
  }

  static constexpr ir::instruction always{.immediate = 1};

  ir::table_view code_;
  const language& target_;
  ir::precision mode_;
  const symbols* symbols_;
  std::vector<fragment> texts_;
  uses uses_;
  std::vector<declared_parameter> parameters_;
  std::string shared_arrays_, body_;
  std::vector<ir::id> open_;
  std::vector<ir::id> elses_;  ///< those of the open blocks that no further `else` can follow
  ir::id closed_ = 0;          ///< the block that ended last
  std::size_t closed_at_ = 0;
  std::size_t names_ = 0;
};
}  // namespace weft::detail::codegen
