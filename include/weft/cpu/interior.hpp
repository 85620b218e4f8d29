// Specialises a kernel for the threads of a row that are clear of every edge.
//
// An index such as `x + offset`, `counter` or `min(x + 1, last)` is x, or nothing, plus a number whose extremes are
// known before the row starts. So one test in 64 bits gives the range of x in which no such index is out of bounds or
// clamped. The new table starts with all that is the same along the row, then has the first and the last x of that
// range as its results, and then does what the kernel does, with those tests and clamps left out.
#pragma once

#include <weft/ir/passes/array_use.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/primitives.hpp>

namespace weft::detail::cpu {
class interior_writer {
 public:
  constexpr explicit interior_writer(ir::table_view code) : code_(code.data()), cells_(code.size()) {
    const auto size = static_cast<ir::id>(code.size());
    for (ir::id i = 0; i < size; ++i) classify(i);
    for (ir::id i = size; i-- > 0;) choose_assumptions(i);
    for (ir::id i = 0; i < size; ++i) copy_ahead(i);
    into.emit(opcode::result, scalar::i64, first_, {}, {}, 0);
    into.emit(opcode::result, scalar::i64, select(holds_, last_, -1), {}, {}, 1);
    for (ir::id i = 0; i < size; ++i) copy(i);
  }

  ir::recorder into;

 private:
  using value = ir::value;

  /// How a value changes along a row.
  enum course : std::uint8_t { freely, never, within_bounds, with_x };

  struct cell {
    course changes = freely;
    bool is_required = false;  ///< outside every branch, so that a launch for which it fails has a fault anyway
    bool is_assumed = false;   ///< a bounds test
    bool is_wanted = false;    ///< its bounds are
    value low, high;           ///< i64: apart from x, and before it wraps to its type
    value mapped;
  };

  /// Keeps every sum of bounds far from overflow.
  static constexpr std::int64_t farthest = std::int64_t{1} << 40;

  [[nodiscard]] constexpr cell& operand(ir::id i, unsigned k) const { return cells_.at[code_[i].operands[k]]; }

  constexpr void classify(ir::id i) {
    const ir::instruction& each = code_[i];
    if (each.op == opcode::require && branches_ == 0) operand(i, 0).is_required = true;
    if (opens_block(each.op)) branches_ += branches_ > 0 || each.op == opcode::begin_if ? 1 : 0;
    if (each.op == opcode::end && branches_ > 0) --branches_;
    cells_.at[i].changes = course_of(i);
  }

  [[nodiscard]] constexpr course course_of(ir::id i) const {
    const ir::instruction& each = code_[i];
    const opcode op = each.op;
    if (op == opcode::global_index) return each.immediate == 0 ? with_x : never;
    if (op == opcode::constant || op == opcode::given || op == opcode::grid_size) return never;
    if (kind_of(op) != category::primitive && op != opcode::begin_for) return freely;
    const course a = operand(i, 0).changes, b = arity_of(op) > 1 ? operand(i, 1).changes : never;
    if (a == freely || b == freely) return freely;
    if (op == opcode::begin_for && !counts_by_one(each)) return freely;
    if (op == opcode::begin_for) return (a == with_x) != (b == with_x) ? freely : a == with_x ? a : within_bounds;
    if (a == never && b == never && (arity_of(op) < 3 || operand(i, 2).changes == never)) return never;
    if (!is_integer(each.type) || size_of(each.type) < 4) return freely;

    const bool clamps = op == opcode::lesser || op == opcode::greater;
    if (op != opcode::convert && op != opcode::add && op != opcode::subtract && op != opcode::multiply && !clamps)
      return freely;
    if (a != with_x && b != with_x) return within_bounds;
    if (clamps) return a == never || b == never ? with_x : freely;
    return op == opcode::multiply || a == b || (op == opcode::subtract && b == with_x) ? freely : with_x;
  }

  [[nodiscard]] constexpr bool counts_by_one(const ir::instruction& loop) const {
    return code_[loop.operands[2]].op == opcode::constant && code_[loop.operands[2]].immediate == 1;
  }

  constexpr void choose_assumptions(ir::id i) {
    const ir::instruction& each = code_[i];
    if (each.op == opcode::place) {
      cell& index = code_[each.operands[1]].op == opcode::flat ? operand(each.operands[1], 1) : operand(i, 1);
      index.is_wanted |= index.changes == with_x;
      assume(each.operands[2]);
    }
    if (cells_.at[i].is_wanted && cells_.at[i].changes != never)
      for (unsigned k = 0; k < arity_of(each.op) && k < 2; ++k) operand(i, k).is_wanted = true;
  }

  /// A test that does not change with x would fail for whole rows, and a kernel that guards the access may mean it to.
  constexpr void assume(ir::id test) {
    const ir::instruction& each = code_[test];
    if (each.op == opcode::bit_and) assume(each.operands[0]), assume(each.operands[1]);
    if (each.op != opcode::less || is_signed(code_[each.operands[0]].type) ||
        !is_integer(code_[each.operands[0]].type) || operand(test, 1).changes != never)
      return;
    cell& index = operand(test, 0);
    if (index.changes == with_x || (index.changes != freely && cells_.at[test].is_required))
      cells_.at[test].is_assumed = index.is_wanted = true;
  }

  constexpr void copy_ahead(ir::id i) {
    cell& own = cells_.at[i];
    if (own.changes == never) own.mapped = replayed(i);
    if (own.is_wanted) find_bounds(i);
    if (!own.is_assumed) return;
    keep_within(operand(i, 0), wide(0), convert(scalar::i64, operand(i, 1).mapped) - 1);
    own.mapped = into.constant(true);
  }

  constexpr void find_bounds(ir::id i) {
    const ir::instruction& each = code_[i];
    cell& own = cells_.at[i];
    const cell &a = operand(i, 0), &b = operand(i, 1);
    const auto bound = [&](value low, value high) { own.low = low, own.high = high; };
    if (own.changes == never) {
      bound(convert(scalar::i64, own.mapped), convert(scalar::i64, own.mapped));
      if (size_of(each.type) == 8) keep_within(own, wide(-farthest), wide(farthest));
    } else if (each.op == opcode::global_index) {
      bound(wide(0), wide(0));
    } else if (each.op == opcode::convert) {
      const scalar from = code_[each.operands[0]].type;
      if (size_of(from) < size_of(each.type)) keep_in_type(a, from);
      bound(a.low, a.high);
    } else if (each.op == opcode::add) {
      bound(a.low + b.low, a.high + b.high);
    } else if (each.op == opcode::subtract) {
      bound(a.low - b.high, a.high - b.low);
    } else if (each.op == opcode::multiply) {
      keep_in_type(a, scalar::i32), keep_in_type(b, scalar::i32);
      const value corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
      bound(corners[0], corners[0]);
      for (const value corner : corners) bound(lesser(own.low, corner), greater(own.high, corner));
      keep_within(own, wide(-farthest), wide(farthest));
    } else {  // these compare their operands, which must not have wrapped
      keep_in_type(a, each.type), keep_in_type(b, each.type);
      const cell &moving = a.changes == with_x ? a : b, &edge = a.changes == with_x ? b : a;
      if (each.op == opcode::begin_for) bound(a.low, b.high - 1);
      else if (own.changes != with_x) bound(binary(each.op, a.low, b.low), binary(each.op, a.high, b.high));
      else if (bound(moving.low, moving.high); each.op == opcode::lesser) last_ = lesser(last_, edge.low - own.high);
      else first_ = greater(first_, edge.low - own.low);
    }
  }

  constexpr void keep_within(const cell& number, value least, value most) {
    if (number.changes == with_x) {
      first_ = greater(first_, least - number.low);
      last_ = lesser(last_, most - number.high);
    } else {
      holds_ = holds_ & (least <= number.low);
      holds_ = holds_ & (number.high <= most);
    }
  }

  constexpr void keep_in_type(const cell& number, scalar type) {
    if (type == scalar::i64) return;
    keep_within(number, into.constant(scalar::i64, lowest(type)),
                type == scalar::u64 ? wide(farthest) : into.constant(scalar::i64, highest(type)));
  }

  constexpr void copy(ir::id i) {
    const opcode op = code_[i].op;
    cell& own = cells_.at[i];
    if (own.mapped.owner != nullptr) return;
    if (own.is_wanted && own.changes == with_x && (op == opcode::lesser || op == opcode::greater))
      own.mapped = operand(i, operand(i, 0).changes == with_x ? 0 : 1).mapped;
    else if (op != opcode::require || !is_constant(operand(i, 0).mapped) ||
             definition(operand(i, 0).mapped).immediate == 0)
      own.mapped = replayed(i);
  }

  constexpr value replayed(ir::id i) {
    const ir::instruction& each = code_[i];
    const unsigned arity = arity_of(each.op);
    return into.emit(each.op, each.type, arity > 0 ? operand(i, 0).mapped : value{},
                     arity > 1 ? operand(i, 1).mapped : value{}, arity > 2 ? operand(i, 2).mapped : value{},
                     each.immediate);
  }

  constexpr value wide(std::int64_t number) { return into.constant(number); }

  const ir::instruction* code_;
  ir::scratch<cell> cells_;
  unsigned branches_ = 0;  ///< the depth within the outermost branch
  value first_ = wide(0), last_ = wide(farthest), holds_ = into.constant(true);
};

/// `code` has its requirements, and cannot tell its groups.
constexpr ir::table interior_of(ir::table_view code) { return ir::prune(interior_writer(code).into.code()); }

/// Whether a second loop is worth its compile time. Not if so much arithmetic lies between the accesses that their
/// tests cost nothing.
constexpr bool gains_from_interior(ir::table_view code) {
  constexpr std::size_t long_kernel = 256, arithmetic_per_place = 64;
  return !ir::uses_groups(code) &&
         (code.size() < long_kernel + arithmetic_per_place * ir::count_of(code, opcode::place) ||
          ir::contains(code, opcode::begin_for) || ir::contains(code, opcode::begin_loop));
}
}  // namespace weft::detail::cpu
