// Turns a table's aggregates into a monoid: a state of 64-bit words, with tables that start it, add a row to it, and
// merge two. Groups, windows and scans keep such states, and know nothing else of the aggregates.
#pragma once

#include <weft/ir/passes/combining.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/rules/arithmetic.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail::ir {
/// Each table stores a state, word by word. Its parameters are a state, and then a row's inputs or another state.
struct monoid {
  table_view recorded;
  table_view start, step, merge;  ///< guarded; a `search` in one tells of a fault
  std::size_t words = 0;
};

constexpr std::size_t state_words(table_view code, const instruction& each) {
  if (kind_of(each.op) != category::aggregate) return 0;
  if (each.op == opcode::sum) return code[each.operands[0]].type == scalar::f64 ? 2 : 1;
  return each.op == opcode::moments ? 3 : each.op == opcode::best ? 2 : 1;
}

/// The words of the aggregates before the instruction at `end`.
constexpr std::size_t words_before(table_view code, std::size_t end) {
  std::size_t words = 0;
  for (const instruction& each : code.first(end)) words += state_words(code, each);
  return words;
}

/// What the aggregates take from each row.
constexpr std::vector<id> monoid_inputs(table_view code) {
  std::vector<id> inputs;
  for (const instruction& each : code) {
    if (kind_of(each.op) != category::aggregate) continue;
    if (each.op == opcode::count && code[each.operands[0]].op == opcode::constant) continue;
    for (unsigned k = 0; k < (each.op == opcode::best ? 2U : 1U); ++k)
      if (std::find(inputs.begin(), inputs.end(), each.operands[k]) == inputs.end()) inputs.push_back(each.operands[k]);
  }
  return inputs;
}

/// The first store of `code` only says which rows are kept, and any others store keys. This stores those keys, and
/// then the inputs.
constexpr table storing_inputs(table_view code) {
  recorder into;
  std::vector<value> mapped(code.size(), value{}), columns;
  value keep;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (kind_of(code[i].op) < category::aggregate) mapped[i] = replay(into, code[i], mapped.data());
    else if (code[i].op == opcode::store && keep.owner == nullptr) keep = mapped[code[i].operands[1]];
    else if (code[i].op == opcode::store) columns.push_back(mapped[code[i].operands[0]]);
  }
  for (const id input : monoid_inputs(code)) columns.push_back(stored(mapped[input]));
  if (columns.empty()) columns.push_back(into.constant(scalar::u8, 0));
  for (bits position = 0; const value each : columns) into.emit(opcode::store, each.type, each, keep, {}, position++);
  return prune(into.code());
}

/// The value of each `result` of `code`, from the words of a state. A search gives whether it found a row.
constexpr std::vector<value> results_from(table_view code, const value* words) {
  std::vector<value> results;
  for (const instruction& each : code) {
    if (each.op != opcode::result) continue;
    const instruction& aggregate = code[each.operands[0]];
    const std::size_t count = state_words(code, aggregate);
    const value* const own = words + words_before(code, each.operands[0]);
    const value last = from_word(aggregate.type, own[count - 1]);
    if (aggregate.op == opcode::search) results.push_back(last != 0);
    else if (aggregate.op != opcode::sum || count == 1) results.push_back(last);
    else results.push_back(from_word(scalar::f64, own[0]) + select(is_finite(scalar::boolean, last), last, 0));
  }
  return results;
}

/// A `quick_step` adds a double to the low word of its sum, with no care for rounding. `settle` must then follow within
/// `most_quick_steps`, which bounds the error, and before anything else reads the state.
enum class monoid_part : std::uint8_t { start, step, merge, quick_step, settle };

inline constexpr bits most_quick_steps = 64;

constexpr bool is_careful_sum(table_view code, const instruction& each) {
  return each.op == opcode::sum && state_words(code, each) == 2;
}

class monoid_builder {
 public:
  constexpr monoid_builder(table_view code, monoid_part part)
      : code_(code), mapped_(code.size(), value{}), words_(words_before(code, code.size())) {
    for (std::size_t i = 0; i < code.size(); ++i)
      if (code[i].varies == variation::uniform) mapped_[i] = replay(into_, code[i], mapped_.data());
    inputs_ = mapped_;
    for (bits position = words_; const id input : monoid_inputs(code))
      inputs_[input] = cast(code[input].type, into_.leaf(opcode::parameter, stored_type(code[input].type), position++));

    for (bits first = 0; const instruction& each : code) {
      if (kind_of(each.op) != category::aggregate) continue;
      for (const value word : next_state(each, part, first))
        into_.emit(opcode::store, scalar::u64, to_word(word), into_.constant(true), {}, first++);
    }
  }

  [[nodiscard]] constexpr table result() const { return prune(into_.code()); }

 private:
  using state = std::vector<value>;

  constexpr state next_state(const instruction& each, monoid_part part, bits first) {
    if (part == monoid_part::start) return identity(each);
    state now = given(each, first);
    if (part == monoid_part::merge) return combine(each, now, given(each, words_ + first));
    if (part == monoid_part::step || !is_careful_sum(code_, each)) {
      if (part == monoid_part::settle) return now;
      return combine(each, now, single(each));
    }
    if (part == monoid_part::quick_step) return {now[0], now[1] + single(each)[0]};
    const value zero = constant_like(now[0], 0);
    now = combine(each, {now[0], zero}, {now[1], zero});
    return {now[0], select(is_finite(scalar::boolean, now[1]), now[1], 0)};
  }

  constexpr state identity(const instruction& each) {
    if (each.op == opcode::fold) return {mapped_[each.operands[2]]};
    return state(state_words(code_, each), into_.constant(each.type, each.op == opcode::best ? no_row : 0));
  }

  constexpr state given(const instruction& each, bits first) {
    state words;
    while (words.size() < state_words(code_, each))
      words.push_back(from_word(each.type, into_.leaf(opcode::parameter, scalar::u64, first++)));
    return words;
  }

  /// The state of one row.
  constexpr state single(const instruction& each) {
    state words = identity(each);
    words[0] = cast(each.type, inputs_[each.operands[0]]);
    if (each.op == opcode::best) words[1] = inputs_[each.operands[1]];
    if (each.op == opcode::moments) words = {into_.constant(1.0), words[0], words[2]};
    return words;
  }

  static constexpr value plus(value a, value b) { return is_constant(b) && definition(b).immediate == 0 ? a : a + b; }

  constexpr state combine(const instruction& each, const state& a, const state& b) {
    if (each.op == opcode::search) return {a[0] | b[0]};
    if (each.op == opcode::fold) {
      std::vector<value> values = mapped_;
      for (const id i : combining_steps(code_, each.operands[1]))
        values[i] = code_[i].op != opcode::parameter ? replay(into_, code_[i], values.data())
                                                     : (code_[i].immediate == 0 ? a : b)[0];
      return {values[each.operands[1]]};
    }
    if (each.op == opcode::best) {
      const value better = (b[0] < a[0]) | ((b[0] == a[0]) & (b[1] < a[1]));
      return {select(better, b[0], a[0]), select(better, b[1], a[1])};
    }
    if (each.op == opcode::moments) {  // the count, the mean and the squared deviations, by Chan's formula
      const value count = a[0] + b[0], share = b[0] / greater(count, 1), gap = b[1] - a[1];
      const value mean = a[1] + gap * share;
      return {count, mean, a[2] + plus(gap * (gap * (a[0] * share)), b[2])};
    }
    const value sum = a[0] + b[0];
    if (a.size() == 1) return {sum};
    const value taken = sum - a[0];  // Knuth's two-sum gives exactly what the addition lost
    const value lost_of_a = a[0] - (sum - taken);
    return {sum, a[1] + plus(lost_of_a + (b[0] - taken), b[1])};
  }

  table_view code_;
  recorder into_;
  std::vector<value> mapped_;  ///< the uniform instructions
  std::vector<value> inputs_;
  std::size_t words_;
};
}  // namespace weft::detail::ir
