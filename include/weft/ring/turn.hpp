// Records a turn: the kernel thread in which one actor runs its body for a run of messages.
#pragma once

#include <weft/ir/statements.hpp>
#include <weft/kernel/thread.hpp>
#include <weft/ring/board.hpp>

namespace weft::detail::rings {
/// What follows the body's parameters in a turn's table: the board, the number of actors, and the most sends.
inline constexpr unsigned turn_parameters = 3;

/// The word `offset` from `start` on the board.
constexpr ir::value place_at(ir::value array, ir::value start, int offset) {
  return ir::place_in(array, start + offset);
}

constexpr ir::value outcome_of(ir::value number) { return board::outcome_at(0) - number * board::outcome::words; }

/// Puts a fault in the turn's outcome. `position` is the board's.
constexpr void report_fault(unsigned position, bits cause, ir::value index) {
  using board::outcome;
  ir::recorder& into = *index.owner;
  const ir::value array = into.leaf(opcode::output, scalar::u32, position);
  const ir::value start = outcome_of(into.leaf(opcode::global_index, scalar::i32, 0));
  const ir::value wide = ir::convert(scalar::u64, index);
  const auto report = [&](int field, ir::value number) { ir::put(place_at(array, start, field), number); };
  report(outcome::has_faulted, into.constant(word{1}));
  report(outcome::cause, into.constant(static_cast<word>(cause)));
  report(outcome::index, ir::convert(scalar::u32, wide));
  report(outcome::index + 1, ir::convert(scalar::u32, wide >> 32));
}

/// The immediate of the `return_` that follows such a fault.
inline constexpr bits for_too_many_sends = 1;

/// Messages cross the board as plain words, which every dialect can read and write. Between its making and `end`, the
/// recording is in the loop over the messages. That is not a loop that the body can leave with `break_`.
class turn_recorder {
  using value = ir::value;

 public:
  /// `position` and `slot` are the board's.
  constexpr turn_recorder(simt::recording& recording, const element_type& message, unsigned position, unsigned slot)
      : state(recording),
        message_type(message),
        actors(state.into.leaf(opcode::given, scalar::i32, slot + 1)),
        position_(position),
        board_(state.into.leaf(opcode::output, scalar::u32, position)),
        most_sends_(state.into.leaf(opcode::given, scalar::i32, slot + 2)),
        number_(state.into.leaf(opcode::global_index, scalar::i32, 0)),
        actor_(given(board::turn::actor)),
        first_message_(given(board::turn::first_message)),
        cursor_(given(board::turn::first_envelope)),
        kept_(cursor_.get()),
        message_(state.into.constant(0)),
        sends_(state.into.constant(0)) {
    report(board::outcome::has_faulted, state.into.constant(0));
    const value messages = given(board::turn::messages), zero = state.into.constant(0);
    const value counter = state.into.emit(opcode::begin_for, scalar::i32, zero, messages, state.into.constant(1));
    message_.set(counter), kept_.set(cursor_.get()), sends_.set(zero);
    first_message_ = first_message_ + counter * words_for(message.size);
  }

  simt::recording& state;
  const element_type& message_type;
  const value actors;

  [[nodiscard]] constexpr value actor() const { return actor_; }

  /// Gives each scalar of the message.
  constexpr void read_message(value* leaves) const {
    message_type.each_leaf([&](scalar type, std::uint32_t offset) {
      const auto at = static_cast<int>(offset / sizeof(word));
      value number = ir::fetch(place_at(board_, first_message_, at)) >> shift_of(offset);
      if (size_of(type) == 8) {
        const value high = ir::convert(scalar::u64, ir::fetch(place_at(board_, first_message_, at + 1))) << 32;
        number = ir::convert(scalar::u64, number) | high;
      }
      *leaves++ = ir::cast(type, ir::from_word(stored_type(type), number));
    });
  }

  /// Too many sends fault as an index into the board. That is no `check`, since `unchecked` must keep it.
  constexpr void send(word outlet, value target, const element_type& type, const value* leaves) const {
    const std::size_t size = board::envelope::words + words_for(type.size);
    const ir::scratch<value> words(size);
    for (std::size_t i = 0; i < size; ++i) words.at[i] = state.into.constant(word{0});
    words.at[board::envelope::outlet] = state.into.constant(outlet);
    words.at[board::envelope::actor] = ir::encoding(target);
    type.each_leaf([&](scalar /*type*/, std::uint32_t offset) {
      value* const to = &words.at[board::envelope::words + offset / sizeof(word)];
      const value number = ir::encoding(ir::stored(*leaves++));
      to[0] = to[0] | ir::convert(scalar::u32, number) << shift_of(offset);
      if (number.type == scalar::u64) to[1] = ir::convert(scalar::u32, number >> 32);
    });

    const value count = sends_.get(), start = cursor_.get();
    ir::when(count >= most_sends_, [&] {
      report_fault(position_, ir::cause{ir::cause::element, position_}.immediate(), count);
      state.into.leaf(opcode::return_, scalar::boolean, for_too_many_sends);
    });
    for (std::size_t i = 0; i < size; ++i) ir::put(place_at(board_, start, static_cast<int>(i)), words.at[i]);
    cursor_.set(start + size), sends_.set(count + 1);
  }

  constexpr void end() const {
    state.into.leaf(opcode::end, scalar::boolean);
    report(board::outcome::end, cursor_.get());
    report(board::outcome::message, message_.get());
    report(board::outcome::kept, kept_.get());
  }

 private:
  static constexpr std::uint32_t shift_of(std::uint32_t offset) { return offset % sizeof(word) * 8; }

  [[nodiscard]] constexpr value given(int field) const {
    return ir::convert(scalar::i32,
                       ir::fetch(place_at(board_, board::turn_at(0) - number_ * board::turn::words, field)));
  }

  constexpr void report(int field, value number) const {
    ir::put(place_at(board_, outcome_of(number_), field), ir::encoding(number));
  }

  unsigned position_;
  value board_, most_sends_, number_, actor_, first_message_;
  ir::variable cursor_, kept_, message_, sends_;
};

struct body_shape {
  int sends = 0;
  bool sends_in_loop = false, has_loop = false, has_floats = false;
  bool may_linger = false;  ///< it loops, sleeps or calls out
};

constexpr body_shape shape_of(ir::table_view code) {
  const ir::scratch<int> loops(code.size());  // around each open block
  int* depth = loops.at;
  body_shape found;
  for (const ir::instruction& each : code) {
    if (opens_block(each.op)) depth[1] = depth[0] + (each.op != opcode::begin_if ? 1 : 0), ++depth;
    if (each.op == opcode::end) --depth;
    found.has_floats |= is_float(each.type);
    found.has_loop |= *depth > 1;
    found.may_linger |=
        *depth > 1 || each.op == opcode::sleep || each.op == opcode::call || each.op == opcode::pure_call;
    if (each.op == opcode::return_ && each.immediate == for_too_many_sends)
      ++found.sends, found.sends_in_loop |= *depth > 1;
  }
  return found;
}
}  // namespace weft::detail::rings
