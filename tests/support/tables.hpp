// Seeded random tables, built by the rules that the operators use, during compilation or at run time.
#pragma once

#include <weft/ir/passes/prune.hpp>
#include <weft/ir/rules/arithmetic.hpp>
#include <weft/ir/rules/division.hpp>
#include <weft/ir/rules/extrema.hpp>
#include <weft/ir/rules/folding.hpp>
#include <weft/ir/rules/indexing.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "values.hpp"

namespace tests {
namespace ir = weft::detail::ir;
using weft::detail::opcode;

enum class ending : std::uint8_t { map, filter, aggregates };

/// Arrays and scalars 0 to 10 hold each `scalar` type. Two scalars follow.
inline constexpr bits lookup_size_argument = 11;      ///< of the arrays, when they are indexed
inline constexpr bits first_unguarded_argument = 12;  ///< the rows from here on may select a failed check

class table_generator {
 public:
  /// Loops nest up to `levels` deep.
  constexpr explicit table_generator(bits seed, bits levels = 0) : dice_(seed), levels_(levels) {}

  /// `sinks` outputs or aggregates, each at the end of about `depth` operations.
  constexpr ir::table make(ending kind, unsigned sinks, unsigned depth) {
    ir::value keep = kind == ending::map ? into_.constant(true) : comparison();
    keep = ir::or_else(keep, comparison());
    for (bits position = 0; position < sinks; ++position) {
      for (unsigned step = 0; step < depth; ++step) made_.push_back(operation());
      const ir::value last = ir::stored(made_.back());
      if (kind != ending::aggregates) {
        into_.emit(opcode::store, last.type, last, keep, {}, position);
      } else {
        const ir::value total = aggregate(last, keep);
        into_.emit(opcode::result, total.type, total, {}, {}, position + 1);
      }
    }
    return ir::prune(into_.code());
  }

 private:
  constexpr scalar any_type() { return all_scalars[dice_.below(11)]; }
  constexpr scalar integer_type() { return all_scalars[5 + dice_.below(4)]; }
  constexpr scalar float_type() { return all_scalars[9 + dice_.below(2)]; }
  constexpr scalar promoted_type() { return all_scalars[5 + dice_.below(6)]; }

  constexpr ir::value input(opcode op) {
    const scalar type = any_type();
    return ir::cast(type, into_.leaf(op, stored_type(type), static_cast<bits>(type)));
  }

  constexpr ir::value operand() {
    const std::size_t choice = dice_.below(10);
    if (choice == 0) return into_.leaf(opcode::row, all_scalars[1 + dice_.below(8)]);
    if (choice == 1) return input(opcode::argument);
    if (choice == 2) {
      const scalar type = any_type();
      return ir::cast(type, into_.constant(static_cast<int>(dice_.below(600)) - 300));
    }
    return choice < 7 || made_.empty() ? input(opcode::column) : made_[dice_.below(made_.size())];
  }

  constexpr ir::value comparison() {
    const ir::value a = input(opcode::column);
    const ir::value b = operand();
    return ir::compare(dice_.below(2) == 0 ? opcode::less : opcode::less_equal, a, b);
  }

  constexpr ir::value guarded(ir::value valid, ir::value checked, ir::value otherwise) {
    const ir::value first = into_.leaf(opcode::argument, scalar::u64, first_unguarded_argument);
    const ir::value selected = ir::or_else(valid, into_.leaf(opcode::row, scalar::u64) >= first);
    return ir::if_else(checked.type, selected, checked, otherwise);
  }

  /// No call rolls the dice in two of its arguments, so a seed means the same under every compiler.
  constexpr ir::value operation() {
    ir::value a = made_.empty() || dice_.below(4) == 0 ? operand() : made_.back();
    ir::value b = operand();
    if (dice_.below(2) == 0) std::swap(a, b);
    const ir::value c = operand();
    if (levels_ > 0 && dice_.below(3) == 0) return loop(a, b, c);
    const scalar any = any_type(), integer = integer_type(), real = float_type(), promoted = promoted_type();
    switch (dice_.below(24)) {
      case 0: return ir::of_two<opcode::add>(promoted, a, b);
      case 1: return ir::of_two<opcode::subtract>(promoted, a, b);
      case 2: return ir::of_two<opcode::multiply>(promoted, a, b);
      case 3: return guarded(ir::cast(promoted, b) != 0, ir::quotient(promoted, a, b), c);
      case 4: return guarded(ir::cast(integer, b) != 0, ir::remainder(integer, a, b), c);
      case 5: return ir::of_two<opcode::bit_and>(integer, a, b);
      case 6: return ir::of_two<opcode::bit_or>(integer, a, b);
      case 7: return ir::of_two<opcode::bit_xor>(integer, a, ir::of_one<opcode::bit_not>(integer, b));
      case 8: return ir::shift<opcode::shift_left>(integer, a, b);
      case 9: return ir::shift<opcode::shift_right>(integer, a, b);
      case 10: return ir::of_one<opcode::negate>(promoted, a);
      case 11: return ir::magnitude(promoted, a);
      case 12: return ir::extreme(opcode::lesser, any, ir::cast(any, a), b);
      case 13: return ir::extreme(opcode::greater, any, ir::cast(any, a), b);
      case 14: return ir::if_else(any, ir::compare(opcode::less, a, b), a, c);
      case 15: return ir::if_else(any, ir::compare(opcode::equal, a, b), c, b);
      case 16: return ir::if_else(any, ir::and_then(a, comparison()), b, c);
      case 17: return ir::compare(opcode::less_equal, a, b);
      case 18: return ir::cast(any, a);
      case 19: return ir::fused(real, a, b, c);
      case 20: return ir::round_away(real, ir::of_one<opcode::sqrt>(real, a));
      case 21: return ir::of_one<opcode::floor>(real, a);
      case 22: return ir::count_ones(scalar::i32, ir::cast(integer, a));
      default: {
        const ir::value size = into_.leaf(opcode::argument, scalar::u64, lookup_size_argument);
        const ir::value index = ir::cast(integer, ir::cast(scalar::i8, a));
        const ir::value inside = ir::convert(scalar::u64, index) < size;
        return guarded(inside, ir::element_at(any, static_cast<bits>(any), size, index), c);
      }
    }
  }

  /// Of two parts. One is left for later operations, and the other is chosen on some rows.
  constexpr ir::value loop(ir::value a, ir::value b, ir::value bound) {
    const scalar counter = integer_type();
    const ir::value first = ir::cast(counter, operand()) & 1;
    const ir::counted_range range(counter, first, ir::cast(counter, bound) & 3);
    const std::vector<ir::value> outside = made_;
    const auto body = [&](ir::value trip, std::array<ir::value, 2> state) {
      made_.push_back(range.at(trip));
      made_.insert(made_.end(), state.begin(), state.end());
      for (ir::value& part : state) {
        made_.push_back(operation());
        part = made_.emplace_back(ir::cast(part.type, operation()));
      }
      return state;
    };
    const auto [kept, chosen] =
        ir::fold_in_table<2>({--levels_, 0, into_.constant(bits{0})}, range.trips, {a, b}, body);
    ++levels_;
    made_ = outside;
    made_.push_back(kept);
    return ir::if_else(chosen.type, comparison(), chosen, kept);
  }

  constexpr ir::value aggregate(ir::value of, ir::value keep) {
    const std::size_t choice = dice_.below(6);
    if (choice < 2) {
      const ir::value holds = ir::and_then(keep, ir::compare(opcode::less, of, operand()));
      return into_.emit(choice == 0 ? opcode::count : opcode::search, scalar::u64, holds);
    }
    if (choice < 4) {
      // Small whole numbers add up exactly, in any order.
      if (is_float(of.type)) of = ir::cast(of.type, ir::cast(scalar::i8, of));
      const scalar type = is_float(of.type) ? scalar::f64 : weft::detail::integer_type(8, is_signed(of.type));
      return into_.emit(opcode::sum, type, ir::select(keep, of, 0));
    }
    const ir::value a = into_.leaf(opcode::parameter, of.type, 0);
    const ir::value b = into_.leaf(opcode::parameter, of.type, 1);
    const bool least = choice == 4 || is_float(of.type);
    const ir::value identity = into_.constant(of.type, least ? highest(of.type) : 0);
    const ir::value combined = least ? ir::extreme(opcode::lesser, of.type, a, b)
                                     : ir::cast(of.type, ir::of_two<opcode::add>(scalar::u64, a, b));
    return into_.emit(opcode::fold, of.type, ir::select(keep, of, identity), combined, identity);
  }

  dice dice_;
  bits levels_;
  ir::recorder into_;
  std::vector<ir::value> made_;
};

constexpr ir::table random_table(bits seed, ending kind, unsigned sinks, unsigned depth) {
  return table_generator(seed).make(kind, sinks, depth);
}
}  // namespace tests
