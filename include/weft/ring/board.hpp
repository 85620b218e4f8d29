// The array of words through which the host gives a device a round of messages, and gets back what the actors sent.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::detail::rings {
using word = std::uint32_t;

constexpr std::size_t words_for(std::size_t bytes) { return (bytes + sizeof(word) - 1) / sizeof(word); }

/// In a round each actor has at most one turn, in which it handles a run of its messages. Turns lie below `inbound` and
/// messages above it, outcomes below `outbound` and envelopes above it, so that each direction is one short range.
namespace board {
/// For a resident kernel. The host writes the first two and the kernel the others, on cache lines of their own.
inline constexpr int command = 0, leave = 1, done = 32, left = 33;
/// The host sets it to have a body that may take long leave the rest of its turn.
inline constexpr int abandon = 48;
/// A command has the number of turns in these bits, and a count of rounds above them.
inline constexpr int turn_bits = 16;

inline constexpr int most_turns = 4096, message_words = 1 << 16, least_sent_words = 1 << 18, most_sent_words = 1 << 26;

struct turn {
  static constexpr int actor = 0, messages = 1, first_message = 2, first_envelope = 3, words = 4;
};

/// After a fault, `message` is the one that had it, and `kept` the end of what those before it sent.
struct outcome {
  static constexpr int end = 0, has_faulted = 1, message = 2, kept = 3, cause = 4, index = 5, words = 8;
};

/// What was sent follows these words.
struct envelope {
  static constexpr int outlet = 0, actor = 1, words = 2;
};

/// The outlets of a body's parameters follow these.
inline constexpr word to_host = 0, to_actors = 1, first_parameter = 2;

// Both are in the middle of a cache line, which is then all that a round of one message needs.
inline constexpr int inbound = 64 + most_turns * turn::words + 8;
inline constexpr int outbound = inbound + message_words + most_turns * outcome::words + 32;

constexpr int turn_at(int number) { return inbound - (number + 1) * turn::words; }
constexpr int outcome_at(int number) { return outbound - (number + 1) * outcome::words; }
}  // namespace board

/// How much of the board a round uses.
struct round {
  int turns = 0, messages = 0, message_words = 0, sent_words = 0;
};
}  // namespace weft::detail::rings
