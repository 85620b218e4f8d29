// Runs a kernel's lambda during compilation, and keeps what it recorded.
#pragma once

#include <weft/ir/frozen.hpp>
#include <weft/ir/passes/divergence.hpp>
#include <weft/ir/passes/precision.hpp>
#include <weft/ir/passes/requirements.hpp>
#include <weft/ir/passes/trust.hpp>
#include <weft/kernel/thread.hpp>

#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>

namespace weft::detail::simt {
/// A string that is a template argument.
template <std::size_t Size>
struct name_text {
  char letters[Size] = {};

  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr name_text(const char (&text)[Size]) { std::copy_n(text, Size, letters); }
  [[nodiscard]] constexpr std::string_view view() const { return {letters, Size - 1}; }
};

template <parameter... Parameters>
struct signature {
  static constexpr std::array<ir::parameter, sizeof...(Parameters)> parameters = [] {
    std::array<ir::parameter, sizeof...(Parameters)> all{parameter_traits<Parameters>::description...};
    unsigned slot = 0;
    for (ir::parameter& each : all) each.slot = std::exchange(slot, slot + each.slots);
    return all;
  }();

  static constexpr std::tuple<Parameters...> make([[maybe_unused]] recording& state) {
    return [&]<unsigned... Is>(std::integer_sequence<unsigned, Is...>) {
      return std::tuple<Parameters...>{parameter_traits<Parameters>::make(state, Is, parameters[Is].slot)...};
    }(std::make_integer_sequence<unsigned, sizeof...(Parameters)>{});
  }
};

/// Whether the instructions from `first` on store to an argument, or call a function that may.
constexpr bool has_effect(ir::table_view table, ir::id first) {
  const ir::instruction* const code = table.data();
  for (std::size_t i = table.size(); i-- > first;) {
    const bool stores = code[i].op == opcode::put || code[i].op == opcode::atomic;
    if (code[i].op == opcode::call || (stores && code[code[code[i].operands[0]].operands[0]].op == opcode::output))
      return true;
  }
  return false;
}

template <std::size_t Capacity>
struct transcript {
  mistake found;
  std::size_t size;  ///< of the table, which is kept only if it fits
  ir::instruction code[Capacity];
  ir::attachment attachments[most_attachments];
  std::size_t attached;

  constexpr explicit transcript(const recording& state)
      : found(state.first_mistake()), size(state.into.size()), attached(state.attached) {
    const ir::instruction* const from = state.into.code().data();
    for (std::size_t i = 0; size <= Capacity && i < size; ++i) code[i] = from[i];
    for (std::size_t i = 0; i < attached; ++i) attachments[i] = state.attachments[i];
  }
};

template <class Author, std::size_t Capacity>
inline constexpr transcript<Capacity> transcribed = [] {
  recording state;
  Author::record(state);
  return transcript<Capacity>(state);
}();

template <mistake Found>
constexpr void report() {
  static_assert(Found != mistake::outside_loop,
                "break_ and continue_ act on a t.for_ or a t.while_, and there is none around this one; use t.return_ "
                "to leave the kernel, or t.if_ to skip a part.");
  static_assert(Found != mistake::outside_scope,
                "A value, variable or array is used outside the if_ or the loop that made it; declare a t.var before "
                "the block, and assign to it inside.");
  static_assert(Found != mistake::no_effect,
                "This kernel has no effect; store a result to a weft::out or weft::inout parameter.");
  static_assert(Found != mistake::empty_body,
                "This body of an if_ does nothing: a plain return leaves only its lambda, and a plain variable changes "
                "during compilation; write t.return_(), and declare what changes with t.var.");
  static_assert(Found != mistake::field_index,
                "A constant index is outside a record's array field; keep it below the field's size().");
  static_assert(Found != mistake::shuffle_width, "The width of a shuffle is 1, 2, 4, 8, 16 or 32.");
  static_assert(Found != mistake::atomic_on_own_array,
                "No other thread can reach a t.array, so it takes no atomic; write a[i] += value.");
  static_assert(Found != mistake::too_many_attachments,
                "A kernel uses at most 64 tables and external functions; join some tables into one.");
  static_assert(Found != mistake::not_a_function,
                "An exported device function computes its result from its parameters; pass ids in as values, and leave "
                "return_, shared memory and barriers to the kernel.");
  static_assert(Found != mistake::wrong_message,
                "An actor sends its own ring that ring's message: a number for a number, and a record for one of its "
                "own type.");
  static_assert(Found != mistake::divergent_barrier,
                "Every thread of a group must reach a barrier, a shuffle, a ballot, a reduce or a scan; move it out of "
                "each if_, loop or return_ that depends on the thread, and select with weft::if_else instead.");
}

template <class Recorded>
struct required {
  static constexpr std::size_t expected_size = Recorded::size;
  static constexpr ir::table make() {
    if (!ir::contains(Recorded::view, opcode::precise)) return ir::with_requirements(Recorded::view);
    return ir::spread_precision(ir::with_requirements(Recorded::view));
  }
};

template <class Table>
struct trusted {
  static constexpr std::size_t expected_size = Table::size;
  static constexpr ir::table make() { return ir::without_requirements(Table::view); }
};

/// What `Author::record` writes. Each pass is a constant of its own, with its own share of the compiler's step limit.
template <class Author>
class written_by {
  static constexpr std::size_t usual_size = 384;
  static constexpr const auto& first_try = transcribed<Author, usual_size>;

 public:
  static constexpr std::size_t size = first_try.size;
  static constexpr const auto& kept = transcribed<Author, (size > usual_size ? size : usual_size)>;
  static constexpr ir::table_view view{kept.code, size};

  template <bool Unchecked>
  using code = std::conditional_t<Unchecked, ir::frozen<trusted<ir::frozen<required<written_by>>>>,
                                  ir::frozen<required<written_by>>>;

  /// Reports any mistake.
  static constexpr bool is_sound() {
    constexpr mistake found = [] {
      if constexpr (first_try.found != mistake::none) return first_try.found;
      else return converges<code<false>> ? mistake::none : mistake::divergent_barrier;
    }();
    static_cast<void>(&report<found>);
    return found == mistake::none;
  }

  template <class Options>
  static constexpr ir::written_kernel described(std::string_view name, std::span<const ir::parameter> parameters) {
    return {name,
            parameters,
            {kept.attachments, kept.attached},
            view,
            code<Options::unchecked>::view,
            Options::fast_math ? ir::precision::fast : ir::precision::exact};
  }

 private:
  template <class Table>
  static constexpr bool converges = ir::collectives_converge(Table::view);
};
}  // namespace weft::detail::simt
