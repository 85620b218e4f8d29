// What a scan carries from row to row.
#pragma once

#include <weft/ir/operators.hpp>
#include <weft/patterns/operators/sketch.hpp>

namespace weft::detail::patterns {
/// Words, as u64.
using state = std::vector<value>;

struct accumulation {
  std::size_t words;
  callback<state(sketch&)> start;
  callback<state(sketch&, const state& before, value row)> step;
  callback<state(sketch&, const state& earlier, const state& later)> merge;
  bool is_short = false;  ///< so that a step's latency is all of its cost
};

inline state state_at(sketch& k, std::span<const array_ref> columns, value row) {
  state words;
  for (const array_ref& each : columns) words.push_back(k.get(each, row));
  return words;
}

inline void put_state(sketch& k, std::span<const array_ref> columns, value row, const state& words) {
  for (std::size_t i = 0; i < columns.size(); ++i) k.put(columns[i], row, words[i]);
}

inline state select_state(value condition, state yes, const state& no) {
  for (std::size_t i = 0; i < yes.size(); ++i) yes[i] = ir::select(condition, yes[i], no[i]);
  return yes;
}

class state_variable {
 public:
  explicit state_variable(const state& initial) : words_(initial.begin(), initial.end()) {}

  [[nodiscard]] state get() const {
    state words;
    for (const ir::variable& each : words_) words.push_back(each.get());
    return words;
  }

  void set(const state& next) const {
    for (std::size_t i = 0; i < next.size(); ++i) words_[i].set(next[i]);
  }

 private:
  std::vector<ir::variable> words_;
};

inline accumulation summing(const row_function& term) {
  return {1, [](sketch& k) { return state{k.into.constant(bits{0})}; },
          [=](sketch& k, const state& sum, value row) { return state{sum[0] + ir::cast(scalar::u64, term(k, row))}; },
          [](sketch&, const state& a, const state& b) { return state{a[0] + b[0]}; }};
}

/// Starts again at each row that is a `head`. One more word, the last, counts those.
inline accumulation segmented(const accumulation& inner, const row_function& head) {
  const auto with = [](state words, value heads) { return words.push_back(heads), words; };
  const auto carried = [=](sketch& k, const state& before, value restarts) {
    return select_state(restarts, inner.start(k), before);
  };
  return {inner.words + 1,
          [=](sketch& k) {
            const state words = inner.start(k);
            return with(words, k.into.constant(bits{0}));
          },
          [=](sketch& k, const state& before, value row) {
            const value restarts = head(k, row);
            const state words = inner.step(k, carried(k, before, restarts), row);
            return with(words, before.back() + ir::cast(scalar::u64, restarts));
          },
          [=](sketch& k, const state& a, const state& b) {
            const state words = inner.merge(k, carried(k, a, b.back() != 0), {b.begin(), b.end() - 1});
            return with(words, a.back() + b.back());
          }};
}

/// Copies a monoid's tables into kernels.
class device_monoid {
 public:
  device_monoid(workshop& shop, const bound_monoid& bound) : shop_(shop), bound_(bound) {
    if (ir::contains(bound.code.step, opcode::search) || ir::contains(bound.code.merge, opcode::search))
      faults_ = mapped(shop, "clear", 1, scalar::u64, [](sketch& k, value) { return k.into.constant(0); });
  }

  /// Takes the inputs of each row from their row at `position`.
  [[nodiscard]] accumulation over(
      std::span<const array_ref> inputs, const row_function& position = [](sketch&, value row) { return row; }) const {
    return {bound_.code.words, [this](sketch& k) { return apply(k, bound_.code.start, {}); },
            [=, this](sketch& k, const state& before, value row) {
              return apply(k, bound_.code.step, before, inputs, position(k, row));
            },
            [this](sketch& k, state both, const state& later) {
              both.insert(both.end(), later.begin(), later.end());
              return apply(k, bound_.code.merge, both);
            }};
  }

  void raise_fault() const {
    if (faults_ && shop_.read(*faults_, 0, 0) != 0) monoid_fault();
  }

 private:
  state apply(sketch& k, ir::table_view code, const state& given, std::span<const array_ref> inputs = {},
              value row = {}) const {
    std::vector<value> values(code.size());
    state words;
    for (std::size_t i = 0; i < code.size(); ++i) {
      const ir::instruction& each = code[i];
      const value first = values[each.operands[0]];
      if (each.op == opcode::parameter)
        values[i] = each.immediate < given.size() ? given[each.immediate]
                                                  : k.get(inputs[each.immediate - given.size()], each.type, row);
      else if (each.op == opcode::argument) values[i] = k.number(bound_.scalars[each.immediate], each.type);
      else if (each.op == opcode::gather) values[i] = k.get(bound_.arrays[each.immediate], each.type, first);
      else if (each.op == opcode::store) words.push_back(first);
      else if (each.op == opcode::search)
        ir::when(first, [&] {
          const value index = k.into.constant(0U);
          k.put(*faults_, index, k.into.constant(bits{1}));
        });
      else if (each.op != opcode::result) values[i] = ir::replay(k.into, each, values.data());
    }
    return words;
  }

  workshop& shop_;
  const bound_monoid& bound_;
  std::optional<array_ref> faults_;
};
}  // namespace weft::detail::patterns
