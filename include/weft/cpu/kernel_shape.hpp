// Decides how a vectorized table becomes loops: what each value is held in, and where barriers split it into phases.
#pragma once

#include <weft/cpu/access.hpp>
#include <weft/cpu/shape.hpp>
#include <weft/ir/launch.hpp>

namespace weft::detail::cpu {
/// What a value is computed again for, instead of being kept across a barrier.
constexpr bool is_recomputed(const ir::instruction& each) {
  return kind_of(each.op) == category::leaf || each.op == opcode::local;
}

/// Whether `user` needs its operand as a vector, even if that is a scalar.
constexpr bool takes_vector(const ir::instruction* code, const ir::instruction& user, unsigned operand) {
  switch (user.op) {
    case opcode::place: return operand == 1 && access::of(user).lanes > spread::run;
    case opcode::assign: return code[user.operands[0]].varies != ir::variation::uniform;
    case opcode::put:
    case opcode::atomic: return operand > 0;
    case opcode::variable: return user.varies != ir::variation::uniform;
    default: return user.varies != ir::variation::uniform && kind_of(user.op) <= category::rare;
  }
}

/// Which threads a loop is for.
enum class duty : std::uint8_t {
  groups,
  rows,      ///< of a kernel that cannot tell its groups
  interior,  ///< most of such a row
  edges,     ///< the rest of it
};

template <std::size_t Size>
struct kernel_shape {
  unsigned lane_size[Size] = {};
  ir::id end[Size] = {};      ///< of a block
  bool splits[Size] = {};     ///< a barrier, or a block that has one, and so is run for the group as a whole
  bool in_vector[Size] = {};  ///< a scalar may be in both
  id_list<Size> kept;         ///< the values that are used after a barrier
  bool is_kept[Size] = {};
  bool is_used[Size] = {};
  bool has_barrier = false;
  bool has_loop = false;
  bool has_double = false;
  std::size_t length = 0;       ///< about how many vector instructions it has
  std::size_t thread_cost = 1;  ///< bytes of vector work, with a guess at how often loops repeat
  std::size_t slots = 0, arrays = 0;
  ir::id bounds[2] = {};  ///< the results of an interior's table

  constexpr explicit kernel_shape(const ir::instruction* code) {
    find_blocks(code);
    find_registers(code);
    if (has_barrier) find_kept(code);
  }

  /// The threads in a vector. More vectors hide more latency, until they run out of registers or, in a loop, wait
  /// for each other. AVX-512 has twice the registers. Groups are often only 16 wide.
  [[nodiscard]] constexpr std::size_t lanes(std::size_t vector_bytes, bool tuned, duty serves) const {
    const bool has_room = has_loop ? vector_bytes == widest_vector && length <= 128 && !has_double : length <= 48;
    const std::size_t vectors = !tuned || serves == duty::edges || length > 256 ? 1 : has_room ? 4 : 2;
    const std::size_t all = vectors * vector_bytes / word_size;
    return serves == duty::groups && all > 16 ? 16 : all;
  }

  [[nodiscard]] constexpr id_list<Size> vectors() const {
    id_list<Size> all;
    for (ir::id i = 0; i < Size; ++i)
      if (in_vector[i]) all.add(i);
    return all;
  }

  /// Where the phase from `first` stops: at what splits it, or at `last`.
  [[nodiscard]] constexpr ir::id phase_end(ir::id first, ir::id last) const {
    while (first < last && !splits[first]) ++first;
    return first;
  }

 private:
  constexpr void find_blocks(const ir::instruction* code) {
    constexpr std::size_t repeats = 32, most_loops = 4;
    ir::id open[Size] = {};
    std::size_t depth = 0, loops = 0;
    for (ir::id i = 0; i < Size; ++i) {
      const ir::instruction& each = code[i];
      if (opens_block(each.op)) open[depth++] = i;
      if (each.op == opcode::begin_loop) ++loops, has_loop = true;
      if (each.op == opcode::end) end[open[--depth]] = i, loops -= code[open[depth]].op == opcode::begin_loop ? 1 : 0;
      if (each.op == opcode::barrier) {
        has_barrier = splits[i] = true;
        for (std::size_t k = 0; k < depth; ++k) splits[open[k]] = true;
      }
      if (each.op == opcode::result) bounds[each.immediate] = i;
      if (each.op == opcode::given && each.immediate >= slots) slots = each.immediate + 1;
      if ((each.op == opcode::input || each.op == opcode::output) && each.immediate >= arrays)
        arrays = each.immediate + 1;
      if (each.varies == ir::variation::uniform || ends_straight_run(each.op) || each.op == opcode::place) continue;
      length += weight_of(each);
      std::size_t cost = word_size * (each.op == opcode::atomic || each.op == opcode::call ? 64 : weight_of(each));
      for (std::size_t k = 0; k < loops && k < most_loops; ++k) cost *= repeats;
      thread_cost += cost;
    }
  }

  constexpr void find_registers(const ir::instruction* code) {
    has_double = ir::uses_type({code, Size}, scalar::f64);
    const bool mostly_double = has_double && !ir::uses_type({code, Size}, scalar::f32);
    for (ir::id i = 0; i < Size; ++i) {
      const ir::instruction& each = code[i];
      const bool is_statement = kind_of(each.op) == category::statement;
      const bool varies = each.varies != ir::variation::uniform;
      in_vector[i] =
          is_statement ? each.op == opcode::atomic || each.op == opcode::call : varies && !is_transparent(each.op);
      lane_size[i] = each.type != scalar::boolean ? size_of(each.type) : 0;
      const bool is_mask = each.type == scalar::boolean && varies;
      for (unsigned k = 0; k < arity_of(each.op); ++k) {
        const ir::id operand = each.operands[k];
        is_used[operand] = true;
        if (!in_vector[operand] && takes_vector(code, each, k)) in_vector[operand] = true;
        if (is_mask && lane_size[operand] > lane_size[i]) lane_size[i] = lane_size[operand];
      }
      if (is_mask && (lane_size[i] == 0 || each.op == opcode::variable)) lane_size[i] = mostly_double ? 8 : word_size;
    }
  }

  constexpr void keep(const ir::instruction* code, const ir::instruction& user, ir::id phase) {
    for (unsigned k = 0; k < arity_of(user.op); ++k) {
      const ir::id operand = user.operands[k];
      if (is_transparent(code[operand].op)) keep(code, code[operand], phase);
      else if (operand < phase && !is_recomputed(code[operand]) && !std::exchange(is_kept[operand], true))
        kept.add(operand);
    }
  }

  constexpr void find_kept(const ir::instruction* code) {
    ir::id phase = 0;
    bool closes[Size] = {};
    for (ir::id i = 0; i < Size; ++i) {
      if (!is_transparent(code[i].op)) keep(code, code[i], phase);
      if (splits[i] && opens_block(code[i].op)) closes[end[i]] = true;
      if (splits[i] || closes[i]) phase = i + 1;
    }
  }
};

/// What the phase from `first` to `last` takes from earlier ones, and changes for later ones.
template <std::size_t Size>
struct phase_shape {
  id_list<Size> inputs, outputs;

  constexpr phase_shape(const ir::instruction* code, const kernel_shape<Size>& form, ir::id first, ir::id last) {
    bool used[Size] = {}, assigned[Size] = {};
    const bool ends_in_test = last < Size && code[last].op == opcode::begin_if;
    for (ir::id i = last + (ends_in_test ? 1 : 0); i-- > 0;) {
      const bool is_own = i >= first && !is_transparent(code[i].op);
      for (unsigned k = 0; (is_own || (used[i] && is_transparent(code[i].op))) && k < arity_of(code[i].op); ++k)
        used[code[i].operands[k]] = true;
      if (is_own && code[i].op == opcode::assign) assigned[code[i].operands[0]] = true;
    }
    for (ir::id i = 0; i < last; ++i) {
      const bool changes = assigned[i] && form.is_kept[i];
      if (((i < first && used[i]) || changes) && !is_transparent(code[i].op)) inputs.add(i);
      if (changes) outputs.add(i);
    }
  }
};

/// A frozen, vectorized table with all that its loops need to know about it.
template <class Table, bool Fuses, duty Duty>
struct compiled_kernel : Table {
  static constexpr bool fuses = Fuses;
  static constexpr bool is_routine = false;
  static constexpr duty serves = Duty;
  static constexpr bool all_live = Duty == duty::interior && !ir::contains(Table::view, opcode::require) &&
                                   !ir::contains(Table::view, opcode::retire);
  static constexpr kernel_shape<Table::size> form{Table::at};
  static constexpr auto kept = form.kept;
  template <std::size_t Root>
  static constexpr seating<Table::size> seats{Table::at, form.lane_size, form.vectors()};

  template <ir::id First, ir::id Last>
  struct phase {
    static constexpr phase_shape<Table::size> shape{Table::at, form, First, Last};
    static constexpr auto inputs = shape.inputs;
    static constexpr auto outputs = shape.outputs;
  };

  static constexpr ir::id straight_end(ir::id first, ir::id last) {
    while (first < last && !ends_straight_run(Table::at[first].op)) ++first;
    return first;
  }
};
}  // namespace weft::detail::cpu
