// A monoid's tables as scalar loops. They, and the feed, are all of an operator that is compiled for each query.
#pragma once

#include <weft/check/routines.hpp>
#include <weft/cpu/sweep.hpp>
#include <weft/ir/operators.hpp>

#include <atomic>
#include <cstring>

namespace weft::detail::host::inline WEFT_BUILD {
struct monoid_context {
  const cpu::sources& from;
  std::atomic<bool> faulted = false;

  void raise_fault() const {
    if (faulted) monoid_fault();
  }
};

/// One of a monoid's frozen tables, for states of `Words` words.
template <class Table, std::size_t Words>
class state_function {
 public:
  WEFT_INLINE explicit state_function(monoid_context& context) : context_(context) {
    evaluate<true>(nullptr, nullptr, 0, steps{});
  }

  /// Replaces `state` by the table's result for it and `other`: another state, or the columns that have `row`.
  WEFT_INLINE void operator()(bits* state, auto other, std::size_t row = 0) {
    evaluate<false>(state, other, row, steps{});
  }

 private:
  using steps = std::make_index_sequence<Table::size>;

  template <bool Uniform, std::size_t... Is>
  WEFT_INLINE void evaluate(bits* state, auto other, std::size_t row, std::index_sequence<Is...> /*steps*/) {
    [[maybe_unused]] const bool in_order[] = {(step<Uniform, Is>(state, other, row), true)...};
  }

  template <scalar Type>
  WEFT_INLINE static bits element(const void* array, std::size_t index) {
    native<Type> loaded;
    std::memcpy(&loaded, static_cast<const char*>(array) + index * sizeof(loaded), sizeof(loaded));
    return to_bits(loaded);
  }

  static constexpr bool is_unchanged(const ir::instruction& store) {
    const ir::instruction& word = Table::at[store.operands[0]];
    return word.op == opcode::parameter && word.immediate == store.immediate;
  }

  /// A guarded table's stores come after all that reads the state.
  template <bool Uniform, std::size_t Index, class Other>
  WEFT_INLINE void step([[maybe_unused]] bits* state, [[maybe_unused]] Other other, [[maybe_unused]] std::size_t row) {
    constexpr ir::instruction self = Table::at[Index];
    constexpr opcode op = self.op;
    [[maybe_unused]] bits& out = values_[Index];
    [[maybe_unused]] const bits &a = values_[self.operands[0]], &b = values_[self.operands[1]],
                                &c = values_[self.operands[2]];
    if constexpr (Uniform != (self.varies == ir::variation::uniform) || op == opcode::result) return;
    else if constexpr (op == opcode::constant) out = self.immediate;
    else if constexpr (op == opcode::argument) out = context_.from.scalars[self.immediate];
    else if constexpr (op == opcode::gather) out = element<self.type>(context_.from.arrays[self.immediate], a);
    else if constexpr (op == opcode::store && is_unchanged(self)) return;
    else if constexpr (op == opcode::store) state[self.immediate] = a;
    else if constexpr (op == opcode::search) static_cast<void>(a != 0 && context_.faulted.exchange(true));
    else if constexpr (op == opcode::parameter && self.immediate < Words) out = state[self.immediate];
    else if constexpr (op == opcode::parameter && std::same_as<Other, const bits*>) out = other[self.immediate - Words];
    else if constexpr (op == opcode::parameter) out = element<self.type>(other[self.immediate - Words], row);
    else if constexpr (kind_of(op) != category::primitive) out = check::call_routine(op, self.type, a, b, c);
    else {
      constexpr scalar from = Table::at[self.operands[0]].type;
      out = meaning(op, self.type, from, a, arity_of(op) > 1 ? b : 0, arity_of(op) > 2 ? c : 0);
      // GCC would fuse a product. Clang would pair sums in a vector, which lengthens the wait for the row before.
      if constexpr ((op == opcode::multiply || op == opcode::add) && is_float(self.type)) {
        auto real = from_bits<native<self.type>>(out);
        WEFT_OPAQUE(real);
        out = to_bits(real);
      }
    }
  }

  monoid_context& context_;
  bits values_[Table::size] = {};
};

using input_columns = const void* const*;

/// What an operator needs of `loops_of`; the rest is null.
struct monoid_loops {
  std::size_t words = 0;
  void (*start)(monoid_context&, bits* state) = nullptr;
  void (*merge)(monoid_context&, bits* state, const bits* later) = nullptr;
  std::size_t (*add)(monoid_context&, bits* states, const bits* slots, bits base, bits size, input_columns,
                     std::size_t first, std::size_t last) = nullptr;
  void (*settle)(monoid_context&, bits* states, std::size_t count) = nullptr;  ///< must follow `add`
  void (*window)(monoid_context&, input_columns, std::uint64_t length, std::uint64_t first, std::uint64_t last,
                 bits* const* outputs) = nullptr;
  bits (*scan)(monoid_context&, const cpu::scan_block&) = nullptr;
};

/// `Monoid` has the frozen tables `start`, `step` and `merge`, and the numbers of its `words` and its `inputs`.
template <class Monoid>
struct loops_of {
  static constexpr std::size_t words = Monoid::words;
  template <ir::monoid_part Part>
  using table = typename Monoid::template other<Part>;
  using step_function = state_function<typename Monoid::step, words>;
  using merge_function = state_function<typename Monoid::merge, words>;

  /// A copy that no store can alias.
  struct own_columns {
    const void* at[Monoid::inputs + 1] = {};
    WEFT_INLINE explicit own_columns(input_columns given) {
      std::memcpy(static_cast<void*>(at), static_cast<const void*>(given), Monoid::inputs * sizeof(at[0]));
    }
  };

  WEFT_FLATTEN static void start(monoid_context& context, bits* state) {
    state_function<typename Monoid::start, words>{context}(state, nullptr);
  }

  WEFT_FLATTEN static void merge(monoid_context& context, bits* state, const bits* later) {
    merge_function{context}(state, later);
  }

  /// Adds each row to the state at its slot less `base`. Gives the row that it stopped at, as that was not below
  /// `size`.
  WEFT_FLATTEN static std::size_t add(monoid_context& context, bits* states, const bits* slots, bits base, bits size,
                                      input_columns inputs, std::size_t first, std::size_t last) {
    state_function<std::conditional_t<Monoid::must_settle, table<ir::monoid_part::quick_step>, typename Monoid::step>,
                   words>
        step(context);
    const own_columns columns(inputs);
    for (; first < last && slots[first] - base < size; ++first) {
      bits* const state = states + (slots[first] - base) * words;
      step(state, columns.at, first);
      if (Monoid::must_settle && *state % ir::most_quick_steps == 0) [[unlikely]]
        settle(context, state, 1);
    }
    return first;
  }

  WEFT_FLATTEN static void settle([[maybe_unused]] monoid_context& context, [[maybe_unused]] bits* states,
                                  [[maybe_unused]] std::size_t count) {
    if constexpr (Monoid::must_settle) {
      state_function<table<ir::monoid_part::settle>, words> each(context);
      for (std::size_t i = 0; i < count; ++i) each(states + i * words, nullptr);
    }
  }

  /// The windows that start from `first`, a multiple of `length`, to before `last`. Each is the end of one block of
  /// `length` rows and the start of the next, so no row is ever taken out of a state.
  WEFT_FLATTEN static void window(monoid_context& context, input_columns inputs, std::uint64_t length,
                                  std::uint64_t first, std::uint64_t last, bits* const* outputs) {
    step_function step(context);
    merge_function join(context);
    const own_columns columns(inputs);
    bits state[words], whole[words];
    for (; first < last; first += length) {
      start(context, state);
      for (std::uint64_t row = first + length; row-- > first;) {
        step(state, columns.at, row);
        for (std::size_t k = 0; k < words && row < last; ++k) outputs[k][row] = state[k];
      }
      start(context, state);
      for (std::uint64_t row = first + 1; row < first + length && row < last; ++row) {
        step(state, columns.at, row + length - 1);
        for (std::size_t k = 0; k < words; ++k) whole[k] = outputs[k][row];
        join(whole, static_cast<const bits*>(state));
        for (std::size_t k = 0; k < words; ++k) outputs[k][row] = whole[k];
      }
    }
  }

  /// Gives the state of a block.
  template <class T>
  WEFT_FLATTEN static bits scan(monoid_context& context, const cpu::scan_block& block) {
    const auto [input, count, offset, output, inclusive, streaming, ahead] = block;
    step_function step(context);
    merge_function join(context);
    bits state[words];
    start(context, state);
    for (std::size_t row = 0; row < count; ++row) {
      const bits before = state[0];
      step(state, &input, row);
      if (output == nullptr) continue;
      bits whole = offset;
      join(&whole, inclusive ? static_cast<const bits*>(state) : &before);
      const T result = from_bits<T>(whole);
      std::memcpy(static_cast<T*>(output) + row, &result, sizeof(result));
    }
    return state[0];
  }
};
}  // namespace weft::detail::host::inline WEFT_BUILD
