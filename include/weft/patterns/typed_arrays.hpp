// GLSL reaches a shared array, a thread's own or a table only by the type that it is declared with. So one that is
// used as several types becomes an array of words, and its places become parts or pairs of those.
#pragma once

#include <weft/ir/memory.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/statements.hpp>

#include <bit>
#include <vector>

namespace weft::detail::patterns {
class array_typer {
 public:
  /// `code` has only the atomics that `atomic_on` leaves.
  explicit array_typer(ir::table_view code) : code_(code), mapped_(code.size()) {
    for (ir::id i = 0; i < code.size(); ++i) mapped_[i] = copy(i);
  }

  ir::recorder into;

 private:
  using value = ir::value;

  /// The word that holds a place, or its low half, and the bit where the place starts in that.
  struct part {
    value array, index, inside, shift;
    scalar type;

    [[nodiscard]] value word(int step = 0) const {
      return ir::place_in(array, index + step, inside, array.type, {size_of(array.type)});
    }
    [[nodiscard]] value mask() const { return wrap(unsigned_type(type), ~bits{0}) << shift; }
    [[nodiscard]] value moved(value element) const { return ir::convert(shift.type, ir::encoding(element)) << shift; }
    [[nodiscard]] bool fills_word() const { return size_of(type) == size_of(array.type); }

    [[nodiscard]] value from(value whole) const {
      if (fills_word()) return ir::reinterpret(type, whole);
      return ir::reinterpret(type, ir::convert(unsigned_type(type), ir::convert(shift.type, whole) >> shift));
    }
    [[nodiscard]] value within(value whole, value element) const {
      if (fills_word()) return ir::reinterpret(array.type, element);
      const value others = ir::convert(shift.type, whole) & ~mask();
      return ir::convert(array.type, others | moved(element));
    }
  };

  static bool is_declared(const ir::instruction& array) {
    return array.op >= opcode::table && array.op <= opcode::local;
  }
  static bool is_extreme(ir::update what) { return what == ir::update::min || what == ir::update::max; }

  [[nodiscard]] scalar word_of(ir::id array) const {
    unsigned types = 0, sizes = 0;
    scalar word = code_[array].type, compared = scalar::boolean;
    bool has_wide_atomic = false;
    for (const ir::instruction& each : code_) {
      if (each.op == opcode::place && each.operands[0] == array)
        word = each.type, types |= 1U << to_bits(word), sizes |= size_of(word);
      if (each.op != opcode::atomic || code_[each.operands[0]].operands[0] != array) continue;
      has_wide_atomic |= size_of(each.type) == 8;
      if (is_extreme(ir::atomic_form::of(each).what)) compared = each.type;
    }
    if (std::popcount(types) <= 1) return word;
    if (std::has_single_bit(sizes)) return compared != scalar::boolean ? compared : unsigned_type(word);
    // Threads may store to different parts of a shared word, which takes atomics.
    if (code_[array].op == opcode::table || code_[array].op == opcode::local) return unsigned_type(code_[array].type);
    return has_wide_atomic ? scalar::u64 : scalar::u32;
  }

  part part_at(const ir::instruction& place) {
    const value array = mapped_[place.operands[0]], index = ir::convert(scalar::i32, mapped_[place.operands[1]]);
    const value inside = mapped_[place.operands[2]];
    const auto [stride, offset] = ir::spacing::of(place);
    const unsigned size = size_of(array.type);
    const scalar wide = size == 8 ? scalar::u64 : scalar::u32;
    if (stride % size == 0)
      return {array, index * (stride / size) + offset / size, inside, into.constant(wide, bits{8} * (offset % size)),
              place.type};
    const value byte = index * stride + offset;
    return {array, byte >> std::countr_zero(size), inside, ir::convert(wide, (byte & (size - 1)) * 8), place.type};
  }

  static value fetch(const part& place) {
    const value whole = ir::fetch(place.word());
    if (size_of(place.type) <= size_of(whole.type)) return place.from(whole);
    const value high = ir::convert(scalar::u64, ir::fetch(place.word(1))) << 32;
    return ir::reinterpret(place.type, high | ir::convert(scalar::u64, whole));
  }

  static void put(const part& place, value element) {
    const value word = place.word();
    if (place.fills_word()) return ir::put(word, ir::reinterpret(word.type, element));
    if (size_of(place.type) > size_of(word.type)) {
      const value high = place.word(1);
      ir::put(word, ir::convert(word.type, ir::encoding(element)));
      return ir::put(high, ir::convert(word.type, ir::encoding(element) >> 32));
    }
    if (definition(place.array).op == opcode::local) return ir::put(word, place.within(ir::fetch(word), element));
    ir::atomic({ir::update::bit_and, memory_scope::group}, word, ~place.mask());
    ir::atomic({ir::update::bit_or, memory_scope::group}, word, place.moved(element));
  }

  static value updated(ir::update what, value old, value operand, value expected) {
    constexpr opcode steps[] = {opcode::add,     opcode::lesser, opcode::greater,
                                opcode::bit_and, opcode::bit_or, opcode::bit_xor};
    if (what < ir::update::exchange) return ir::binary(steps[to_bits(what)], old, operand);
    return what == ir::update::compare_exchange ? ir::select(old == expected, operand, old) : operand;
  }

  value atomic(ir::atomic_form form, const part& place, value operand, value expected) {
    const value word = place.word();
    if (place.fills_word() && (word.type == place.type || !is_extreme(form.what))) {
      const value given = ir::convert(word.type, operand);
      return place.from(ir::atomic(form, word, given, ir::convert(word.type, expected)));
    }
    const ir::variable old(ir::atomic({ir::update::load, form.scope}, word, ir::constant_like(word, 0)));
    if (form.what == ir::update::load) return place.from(old.get());
    into.leaf(opcode::begin_loop, scalar::boolean);
    const value before = old.get();
    const value after = place.within(before, updated(form.what, place.from(before), operand, expected));
    const value found = ir::atomic({ir::update::compare_exchange, form.scope}, word, after, before);
    old.set(found);
    ir::unary(opcode::loop_while, found != before);
    into.leaf(opcode::end, scalar::boolean);
    return place.from(old.get());
  }

  value copy(ir::id i) {
    const ir::instruction& each = code_[i];
    if (is_declared(each)) {
      const scalar word = word_of(i);
      const bool has_length = each.op == opcode::shared || each.op == opcode::local;
      const bits bytes = each.immediate * size_of(each.type);
      return into.leaf(each.op, word, has_length ? (bytes - 1) / size_of(word) + 1 : each.immediate);
    }
    const ir::instruction& place = code_[each.operands[0]];
    if ((each.op != opcode::fetch && each.op != opcode::put && each.op != opcode::atomic) ||
        !is_declared(code_[place.operands[0]]))
      return ir::replay(into, each, mapped_.data());
    const part where = part_at(place);
    if (each.op == opcode::fetch) return fetch(where);
    if (each.op == opcode::put) return put(where, mapped_[each.operands[1]]), value{};
    return atomic(ir::atomic_form::of(each), where, mapped_[each.operands[1]], mapped_[each.operands[2]]);
  }

  ir::table_view code_;
  std::vector<value> mapped_;
};

inline ir::table with_typed_arrays(ir::table_view code) { return ir::prune(array_typer(code).into.code()); }
}  // namespace weft::detail::patterns
