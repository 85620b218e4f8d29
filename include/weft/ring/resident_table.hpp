// The kernel that stays on a device: one group, which watches the board and runs each round's turns.
#pragma once

#include <weft/ir/passes/prune.hpp>
#include <weft/ring/turn.hpp>

#include <vector>

namespace weft::detail::rings {
/// Its first thread polls, and speaks for the group. The kernel leaves when it is told to or, after `most_polls` in a
/// row have found nothing, by itself. Saying that it has left is its last act, so the host can then start another,
/// which takes up any round that this one missed.
class resident_writer {
  using value = ir::value;

 public:
  resident_writer(ir::table_view turn, std::size_t board_position, unsigned most_polls_slot)
      : turns_(ir::place_in(into.leaf(opcode::shared, scalar::u32, 1), into.constant(0))),
        board_(into.leaf(opcode::output, scalar::u32, board_position)),
        rank_(into.leaf(opcode::thread_index, scalar::i32, 0)),
        most_polls_(into.leaf(opcode::given, scalar::i32, most_polls_slot)),
        served_(into.constant(word{0})) {
    speak([&] { served_.set(load(board::done)); });
    statement(opcode::begin_loop);
    speak([&] { poll(); });
    barrier();
    const value turns = ir::convert(scalar::i32, ir::fetch(turns_));
    ir::unary(opcode::loop_while, turns != 0);
    ir::loop(rank_, turns, into.leaf(opcode::group_size, scalar::i32, 0), [&](value number) { copy(turn, number); });
    ir::when(rank_ < turns, [&] { fence(); });
    barrier();
    speak([&] { fence(), store(board::done, served_.get()); });
    statement(opcode::end);
    speak([&] { fence(), store(board::left, into.constant(word{1})); });
  }

  ir::recorder into;

 private:
  /// It sleeps only between later polls, and then for about as long as one takes over a bus.
  static constexpr int eager_polls = 256, longest_sleep = 2048;

  void statement(opcode op) { into.leaf(op, scalar::boolean); }
  void barrier() { into.leaf(opcode::barrier, scalar::boolean, ir::orders_global); }
  void fence() { into.leaf(opcode::fence, scalar::boolean, to_bits(memory_scope::system)); }
  void speak(std::invocable auto body) { ir::when(rank_ == 0, body); }

  value access(ir::update how, int at, value operand) {
    return ir::atomic({how, memory_scope::system}, ir::place_in(board_, into.constant(at)), operand);
  }
  value load(int at) { return access(ir::update::load, at, into.constant(word{0})); }
  void store(int at, value number) { access(ir::update::store, at, number); }

  /// Leaves the number of turns in shared memory; 0 if it is time to leave.
  void poll() {
    ir::put(turns_, into.constant(word{0}));
    ir::loop(into.constant(0), most_polls_, 1, [&](value polls) {
      const value leave = load(board::leave);
      const value command = load(board::command);
      ir::when(leave != 0, [&] { statement(opcode::break_); });
      ir::when(command != served_.get(), [&] {
        served_.set(command);
        ir::put(turns_, command & ((1U << board::turn_bits) - 1));
        fence();
        statement(opcode::break_);
      });
      ir::when(polls >= eager_polls, [&] { ir::unary(opcode::sleep, ir::encoding(ir::lesser(polls, longest_sleep))); });
    });
  }

  void copy(ir::table_view turn, value number) {
    std::vector<value> mapped(turn.size());
    for (std::size_t i = 0; i < turn.size(); ++i)
      mapped[i] = turn[i].op == opcode::global_index ? number : ir::replay(into, turn[i], mapped.data());
  }

  value turns_, board_, rank_, most_polls_;
  ir::variable served_;
};
}  // namespace weft::detail::rings
