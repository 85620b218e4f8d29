// One thread's share of an aggregate.
#pragma once

#include <weft/ir/rules/arithmetic.hpp>
#include <weft/patterns/rows.hpp>

#include <vector>

namespace weft::detail::patterns {
/// The most tiles that a thread may add to a float sum in one launch. With n of them, the rounding of the collected
/// errors is itself about n * n * 2^-48 of the sum of magnitudes.
inline constexpr unsigned most_tiles_per_thread = 4096;

class accumulator {
 public:
  /// It keeps `lanes` running values, so that a CPU's compiler can put them in one vector.
  accumulator(row_kernel& kernel, const ir::instruction& aggregate, unsigned lanes, const ir::variable& trapped)
      : kernel_(kernel),
        aggregate_(aggregate),
        trapped_(trapped),
        operand_(kernel.source()[aggregate.operands[0]].type) {
    const value start = aggregate.op == opcode::fold ? kernel.uniform(aggregate.operands[2])
                        : aggregate.op == opcode::sum
                            ? kernel.into.constant(is_float(operand_) ? operand_ : aggregate.type, 0)
                        : aggregate.op == opcode::count ? kernel.number(0)
                                                        : kernel.number(not_found);
    for (unsigned lane = 0; lane < lanes; ++lane) totals_.emplace_back(start);
    for (unsigned lane = 0; lane < lanes && is_float_sum(); ++lane) errors_.emplace_back(start);
  }

  [[nodiscard]] value combine(value a, value b) const {
    if (aggregate_.op == opcode::fold) return kernel_.combine(aggregate_, a, b, trapped_);
    return aggregate_.op == opcode::search ? ir::lesser(a, b) : a + b;
  }

  /// Adds a thread's rows of one tile, which are at `offsets`.
  void add(const std::vector<row>& rows, const std::vector<value>& offsets) const {
    for (std::size_t lane = 0; lane < totals_.size() && lane < rows.size(); ++lane) {
      std::vector<value> terms;
      for (std::size_t i = lane; i < rows.size(); i += totals_.size()) terms.push_back(term(rows[i], offsets[i]));
      const value before = totals_[lane].get();
      const value addend = ir::convert(before.type, pairwise(terms));
      const value after = combine(before, addend);
      totals_[lane].set(after);
      if (!is_float_sum()) continue;
      // Knuth's two-sum gives exactly what the addition lost.
      const value taken = after - before;
      errors_[lane].set(errors_[lane].get() + ((before - (after - taken)) + (addend - taken)));
    }
  }

  [[nodiscard]] value total() const {
    std::vector<value> lanes;
    for (std::size_t lane = 0; lane < totals_.size(); ++lane) {
      lanes.push_back(totals_[lane].get());
      if (!is_float_sum()) continue;
      const value lost = errors_[lane].get();
      lanes.back() = lanes.back() + ir::select(ir::is_finite(scalar::boolean, lost), lost, 0);
    }
    return pairwise(lanes);
  }

  /// A group's total as the host reads it. A float sum stays in its operand's type.
  [[nodiscard]] value word(value total) const {
    if (aggregate_.op != opcode::search) return to_word(total);
    return ir::select(total == not_found, ir::no_row, kernel_.first_row + to_word(total));
  }

 private:
  static constexpr std::uint32_t not_found = ~std::uint32_t{0};

  [[nodiscard]] bool is_float_sum() const { return aggregate_.op == opcode::sum && is_float(operand_); }

  [[nodiscard]] value term(const row& values, value offset) const {
    const value operand = values[aggregate_.operands[0]];
    if (aggregate_.op == opcode::count) return ir::cast(scalar::u32, operand);
    if (aggregate_.op == opcode::search) return ir::select(operand, offset, not_found);
    if (aggregate_.op == opcode::fold || is_float(operand_)) return operand;
    return ir::convert(size_of(operand_) < 4 ? scalar::i32 : aggregate_.type, operand);
  }

  [[nodiscard]] value pairwise(std::vector<value> terms) const {
    for (std::size_t half = terms.size() / 2; half > 0; half /= 2)
      for (std::size_t i = 0; i < half; ++i) terms[i] = combine(terms[i], terms[i + half]);
    return terms[0];
  }

  row_kernel& kernel_;
  const ir::instruction& aggregate_;
  const ir::variable& trapped_;
  scalar operand_;
  std::vector<ir::variable> totals_;
  std::vector<ir::variable> errors_;
};
}  // namespace weft::detail::patterns
