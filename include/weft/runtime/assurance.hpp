// Proves that no thread of a launch can fault, from the least and the greatest that each integer in its table can be.
#pragma once

#include <weft/runtime/launch.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail {
/// It knows the grid, the scalars and the counters of loops, and nothing of memory, variables or the branches taken.
class assurance {
 public:
  bool cannot_fault(const launch& work) {
    const ir::table_view code = work.what->source.code;
    ranges_.resize(code.size());
    for (std::size_t i = 0; i < code.size(); ++i) {
      const ir::instruction& each = code[i];
      if (each.op == opcode::require && ranges_[each.operands[0]].low != 1) return false;
      const range whole = all_of(each.type);
      const bool is_exact = !is_float(each.type) && (arity_of(each.op) == 0 || !is_float(code[each.operands[0]].type));
      const range found = !is_exact ? whole : arity_of(each.op) == 0 ? of_leaf(each, work) : of_operation(each);
      // What does not fit its type wraps.
      ranges_[i] = found.low >= whole.low && found.high <= whole.high ? found : whole;
    }
    return true;
  }

 private:
  struct range {
    int128 low, high;

    [[nodiscard]] bool is_one_value() const { return low == high; }
  };

  static constexpr range unknown{-(int128{1} << 64), int128{1} << 64};

  static int128 value_of(scalar type, bits encoding) {
    return is_signed(type) ? int128{static_cast<std::int64_t>(encoding)} : int128{encoding};
  }

  static range all_of(scalar type) {
    return is_float(type) ? unknown : range{value_of(type, lowest(type)), value_of(type, highest(type))};
  }

  /// A kernel that can tell its groups has whole ones, of a size that weft may be left to choose.
  static range of_leaf(const ir::instruction& each, const launch& work) {
    const auto only = [](int128 value) { return range{value, value}; };
    if (each.op == opcode::constant) return only(value_of(each.type, each.immediate));
    if (each.op == opcode::given) return only(value_of(each.type, work.scalars[each.immediate]));
    if (each.op < opcode::thread_index || each.op > opcode::grid_size) return unknown;
    const std::uint32_t grid = work.grid[each.immediate], group = work.group[each.immediate];
    const range size = group != 0 ? only(group) : range{1, grid};
    switch (each.op) {
      case opcode::thread_index: return {0, size.high - 1};
      case opcode::group_index: return {0, (int128{grid} - 1) / size.low};
      case opcode::group_size: return size;
      case opcode::global_index: return {0, int128{grid} - 1};
      default: return only(grid);
    }
  }

  static range product(range a, range b) {
    if (a.high > INT64_MAX || b.high > INT64_MAX) return unknown;
    const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {low, high};
  }

  static range truth(bool always, bool ever) { return {always, ever}; }

  /// Its operands and its result are integers or conditions.
  [[nodiscard]] range of_operation(const ir::instruction& each) const {
    const range a = ranges_[each.operands[0]], b = ranges_[each.operands[1]], c = ranges_[each.operands[2]];
    const bool is_condition = each.type == scalar::boolean;
    const bool are_natural = a.low >= 0 && b.low >= 0, is_count = b.low >= 0 && b.high < 63;
    switch (each.op) {
      case opcode::convert:
      case opcode::reinterpret:
      case opcode::precise: return a;
      case opcode::negate: return {-a.high, -a.low};
      case opcode::add: return {a.low + b.low, a.high + b.high};
      case opcode::flat: return are_natural ? range{a.low + b.low, a.high + b.high} : unknown;
      case opcode::subtract: return {a.low - b.high, a.high - b.low};
      case opcode::multiply: return product(a, b);
      case opcode::divide: return are_natural && b.low > 0 ? range{a.low / b.high, a.high / b.low} : unknown;
      case opcode::shift_left: return is_count ? product(a, {int128{1} << b.low, int128{1} << b.high}) : unknown;
      case opcode::shift_right: return are_natural && is_count ? range{a.low >> b.high, a.high >> b.low} : unknown;
      case opcode::bit_and:
        if (is_condition) return {a.low & b.low, a.high & b.high};
        return are_natural ? range{0, std::min(a.high, b.high)} : b.low >= 0 ? range{0, b.high} : unknown;
      case opcode::bit_or:
        return are_natural ? range{std::max(a.low, b.low), is_condition ? a.high | b.high : a.high + b.high} : unknown;
      case opcode::bit_not: return is_condition ? range{1 - a.high, 1 - a.low} : unknown;
      case opcode::equal:
        return truth(a.is_one_value() && b.is_one_value() && a.low == b.low, a.low <= b.high && b.low <= a.high);
      case opcode::less: return truth(a.high < b.low, a.low < b.high);
      case opcode::lesser: return {std::min(a.low, b.low), std::min(a.high, b.high)};
      case opcode::greater: return {std::max(a.low, b.low), std::max(a.high, b.high)};
      case opcode::select:
        return a.low == 1 ? b : a.high == 0 ? c : range{std::min(b.low, c.low), std::max(b.high, c.high)};
      case opcode::begin_for:  // a longer step could wrap
        return c.low == 1 && c.high == 1 ? range{a.low, std::max(a.low, b.high - 1)} : unknown;
      default: return unknown;
    }
  }

  std::vector<range> ranges_;  ///< by instruction
};
}  // namespace weft::detail
