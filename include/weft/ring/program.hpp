// A ring kernel as plain data.
#pragma once

#include <weft/ring/turn.hpp>
#include <weft/runtime/launch.hpp>

namespace weft::detail::rings {
/// There is one constant of this type for each ring kernel, and each set of options that it is used with.
struct ring_program {
  kernel_program turn;  ///< an ordinary kernel, with a thread for each turn of a round
  body_shape body;
  std::size_t message_bytes, reply_bytes;
  std::atomic<std::uint64_t>* resident_serial;

  /// The board's among the turn's parameters.
  [[nodiscard]] constexpr std::size_t board_position() const { return turn.source.parameters.size() - turn_parameters; }
};

/// Describes the fault in an actor's outcome. `work` has the ring's arguments.
WEFT_COLD inline std::string describe_fault(const ring_program& what, const launch& work, int actor,
                                            const word* outcome) {
  const ir::thread_fault fault{0, outcome[board::outcome::cause],
                               bits{outcome[board::outcome::index + 1]} << 32 | outcome[board::outcome::index]};
  const std::string place = concat(", in actor ", actor, " of the ring ", what.turn.source.name);
  const ir::cause why = ir::cause::of(fault.cause);
  if (why.what != ir::cause::element || why.detail != what.board_position()) return describe_cause(work, fault) + place;
  return concat("one message caused more than ", fault.index, " sends", place, "; raise the option `most_sends`");
}
}  // namespace weft::detail::rings
