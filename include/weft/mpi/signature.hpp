// A hash of what a rank is doing. Ranks that differ in it would take each other's words for something else.
#pragma once

#include <weft/ir/passes/prune.hpp>

#include <string_view>

namespace weft::detail::collective {
constexpr bits mixed(bits hash, bits word) {
  const uint128 product = uint128{hash ^ word ^ 0x2545'f491'4f6c'dd1d} * 0x9e37'79b9'7f4a'7c15;
  return static_cast<bits>(product) ^ static_cast<bits>(product >> 64);
}

class signature {
 public:
  explicit signature(std::string_view step) { add(step); }

  void add(bits word) { hash_ = mixed(hash_, word); }

  void add(std::string_view text) {
    for (const char each : text) add(bits{static_cast<unsigned char>(each)});
  }

  void add(ir::table_view code) {
    for (const ir::instruction& each : code) {
      add(to_bits(each.op) << 8 | to_bits(each.type));
      for (const ir::id operand : each.operands) add(bits{operand});
      add(each.immediate);
    }
  }

  /// What the tables do not show, such as whether a variance is a sample's.
  template <class... Bound>
  void add_aggregates() {
    ((add(Bound::name), add(bits{Bound::least_rows})), ...);
  }

  /// The identity of each `reduce`, and what its operation captured. Other arguments are a rank's own affair.
  void add_merging_arguments(ir::table_view code, const bits* scalars) {
    for (const ir::instruction& fold : code)
      for (unsigned k = 1; k < 3 && fold.op == opcode::fold; ++k)
        for (const ir::instruction& each : ir::prune(code, fold.operands[k]))
          if (each.op == opcode::argument) add(scalars[each.immediate]);
  }

  /// Not negative.
  [[nodiscard]] std::int64_t value() const { return static_cast<std::int64_t>(hash_ >> 1); }

 private:
  bits hash_ = 0;
};
}  // namespace weft::detail::collective
