// The ring kernels that several tests launch, compiled once.
#pragma once

#include <weft/weft.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "harness.hpp"

namespace ring_tests {
using namespace std::chrono_literals;

/// Long enough that only a hang runs it out.
inline constexpr auto ample = 120s;

/// Each sender numbers its messages to an actor from 1.
struct numbered {
  int sender, number;
  friend bool operator==(const numbered&, const numbered&) = default;
};
WEFT_RECORD(numbered, sender, number);

/// What an actor has had from one sender.
struct account {
  std::int64_t count, sum;
  int last, out_of_order;
};
WEFT_RECORD(account, count, sum, last, out_of_order);

using clerks = weft::ring<numbered, numbered>;

/// Each actor keeps an equal share of `accounts`, one for each sender. If `echoes`, it replies with the message, as
/// from the account's index. A sender that has no account faults.
clerks launch_clerks(const weft::ring_options& options, weft::buffer_slice<account> accounts,
                     const weft::param<bool>& echoes, weft::device target = weft::default_device());
clerks launch_clerks(const weft::ring_options& options, std::span<account> accounts, bool echoes);
clerks launch_clerks(const weft::ring_options& options, weft::buffer<account>& accounts, bool echoes);

/// An actor passes `copies` of this to the actor `step` further on, with a hop less. With no hops left, it replies with
/// its id divided by `copies`.
struct token {
  int hops, step, copies;
};
WEFT_RECORD(token, hops, step, copies);

/// If it `wraps`, the first actor follows the last.
weft::ring<token, int> launch_relays(const weft::ring_options& options, bool wraps = true);

/// Sends each message on: to the actor of `next` that its sender names or, if that is negative, to `news`.
weft::ring<numbered> launch_forwarders(const weft::ring_options& options, const clerks& next,
                                       const weft::topic<numbered>& news);

/// Calls `body` with each mode that the default device has room for.
void in_each_mode(const std::function<void(weft::ring_mode)>& body);

/// Whether `holds` does within `ample`.
bool eventually(const std::function<bool()>& holds);

/// Fewer on a simulator.
inline int scaled(int count) { return tests::is_simulated() ? count / 100 + 3 : count; }

inline std::vector<numbered> numbers(int sender, int first, int last) {
  std::vector<numbered> all;
  for (int number = first; number <= last; ++number) all.push_back({sender, number});
  return all;
}

template <class Message, class Reply>
std::vector<Reply> all_replies(weft::ring<Message, Reply>& stopped) {
  std::vector<Reply> all;
  while (const auto next = stopped.receive()) all.push_back(*next);
  return all;
}
}  // namespace ring_tests
