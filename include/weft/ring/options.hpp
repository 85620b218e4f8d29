// What a ring is launched with, and what it tells of itself.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace weft {
/// What happens to a message for a queue that is full.
enum class when_full : std::uint8_t {
  wait,         ///< Its sender waits for room.
  reject,       ///< `send` says so, and the host keeps it. An actor cannot be told, so it waits.
  drop_oldest,  ///< It takes the place of the one that has waited longest.
  drop_newest   ///< It is dropped.
};

/// How a device runs a ring.
enum class ring_mode : std::uint8_t {
  automatic,    ///< Persistent if the device can be, and has room.
  persistent,   ///< Workers or resident kernels watch for messages.
  event_driven  ///< There is a launch for each batch of waiting messages.
};

/// The first argument of a ring kernel's `launch`.
struct ring_options {
  int actors = 1;
  std::size_t capacity = 1024;  ///< Of each inbox, in messages.
  when_full policy = when_full::wait;
  ring_mode mode = ring_mode::automatic;
  std::size_t reply_capacity = 0;  ///< Of the queue to the host. With 0 it is `capacity`.
  int workers = 0;                 ///< The threads or resident groups of a persistent ring. With 0 weft chooses.
  /// The most messages that the body may send for one. With 0 it is the number of its sends, or 256 if one is in a
  /// loop.
  int most_sends = 0;
};

/// From a message's entry into an inbox until it has been handled, to within 7%. One message in 16 is timed.
struct ring_latency {
  std::uint64_t samples = 0;
  std::chrono::nanoseconds median{}, p90{}, p99{}, p999{};
};

/// A ring's counts since its launch, and its queues now.
struct ring_statistics {
  std::uint64_t handled = 0;
  std::uint64_t dropped = 0;          ///< At its inboxes.
  std::uint64_t dropped_replies = 0;  ///< At the queue to the host.
  std::uint64_t rejected = 0;
  std::uint64_t launches = 0;  ///< Of kernels or, for an event-driven ring on the CPU, of batches.
  std::size_t waiting = 0;     ///< In all its inboxes.
  std::size_t deepest = 0;     ///< In the fullest of them.
  std::size_t replies = 0;     ///< That wait to be received.
  ring_latency latency;
};
}  // namespace weft
