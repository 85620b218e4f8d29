// Makes rounds of the messages that wait for some actors, and acts on their outcomes.
#pragma once

#include <weft/ring/courier.hpp>
#include <weft/ring/engine.hpp>
#include <weft/ring/latencies.hpp>

namespace weft::detail::rings {
/// What one round may hold.
struct round_limits {
  int turns = board::most_turns;
  std::size_t depth = 0;    ///< the messages of a turn
  std::size_t reserve = 0;  ///< the words that one message may send
  std::size_t sent_words = 0;
};

/// One thread at a time uses it.
class dispatcher {
 public:
  /// It is `awaited` while another has the round, and `much` after a round of several messages.
  enum class progress : std::uint8_t { none, awaited, some, much };

  dispatcher(const ring_program& what, const launch& bound, hub& ring, district& area, std::span<const outlet> outlets,
             std::unique_ptr<engine> device, const round_limits& limits)
      : runner(std::move(device)),
        post(ring, area, outlets),
        what_(what),
        bound_(bound),
        ring_(ring),
        area_(area),
        limits_(limits),
        words_(runner->words()),
        message_words_(words_for(what.message_bytes)) {}

  const std::unique_ptr<engine> runner;
  courier post;
  std::atomic<std::uint64_t> handled = 0;
  latencies times;

  /// Never waits. With `tidies`, `none` means that whatever gives it work will ring the district's bell.
  WEFT_OUTLINE progress step(bool tidies) {
    bool has_moved = false;
    if (round_.turns != 0) {
      if (!runner->has_finished()) return progress::awaited;
      conclude(), has_moved = true;
    }
    if (post.has_backlogs()) [[unlikely]] {
      if (tidies) post.ask_for_room();
      has_moved |= post.retry();
      if (++steps_ % steps_between_searches == 0 || (tidies && !has_moved)) post.look_for_cycles();
    }
    const bool has_mail = gather(tidies);
    if (round_.turns == 0) return has_moved || has_mail ? progress::some : progress::none;
    started_ = longest_ >= std::min<std::size_t>(depth_, 2) ? monotonic_nanoseconds() : 0;
    const progress made = round_.messages > 1 ? progress::much : progress::some;
    runner->start(round_);
    if (runner->has_finished()) conclude();
    return made;
  }

  /// Sees out the round that the device has.
  void finish() {
    for (patience waiting; round_.turns != 0 && !runner->has_finished();)
      if (!waiting.lasts()) sleep_for(nap);
    if (round_.turns != 0) conclude();
  }

  /// Between two looks at a long round.
  static constexpr std::uint32_t nap = 50'000;

 private:
  static constexpr unsigned steps_between_searches = 1024;
  /// This many actors keep their bits while their inboxes are empty. Looking there costs less than the bit's round
  /// trip.
  static constexpr int most_watched = 8;
  /// A pause waits for a round, so turns grow while rounds are short, and shrink when they are long.
  static constexpr std::uint64_t short_round = 20'000'000, long_round = 100'000'000;

  /// Goes once round the actors, from where the last round was full. Tells whether one is known to have mail.
  WEFT_INLINE bool gather(bool tidies) {
    const std::size_t count = (static_cast<std::size_t>(area_.actors) + 63) / 64, start = next_ / 64;
    const std::uint64_t later = ~std::uint64_t{0} << next_ % 64;
    int watched = 0;
    bool has_mail = false;
    longest_ = 0;
    for (std::size_t k = 0, at = start; k <= count; ++k, at = at + 1 == count ? 0 : at + 1) {
      std::uint64_t set = area_.flags[at].load() & (k == 0 ? later : k == count ? ~later : ~std::uint64_t{0});
      for (; set != 0; set &= set - 1) {
        const std::size_t index = 64 * at + static_cast<std::size_t>(std::countr_zero(set));
        const int actor = area_.first + static_cast<int>(index);
        if (post.is_blocked(actor)) continue;
        const std::size_t room = room_for_turn();
        if (room == 0) return next_ = index, true;
        if (!add_turn(actor, room) && (tidies || ++watched > most_watched)) has_mail |= !forget(actor);
      }
    }
    return has_mail;
  }

  [[nodiscard]] std::size_t room_for_turn() const {
    if (round_.turns == limits_.turns) return 0;
    const auto inbound = static_cast<std::size_t>(board::message_words - round_.message_words);
    const std::size_t outbound = limits_.sent_words - static_cast<std::size_t>(round_.sent_words);
    if (depth_ * message_words_ <= inbound && depth_ * limits_.reserve <= outbound) return depth_;
    return std::min(inbound / message_words_, outbound / std::max<std::size_t>(limits_.reserve, 1));
  }

  WEFT_INLINE bool add_turn(int actor, std::size_t room) {
    const int first = board::inbound + round_.message_words;
    const std::size_t count = ring_.inbox(actor).take(
        {reinterpret_cast<char*>(words_ + first), room, message_words_ * sizeof(word)}, &entries_);
    if (count == 0) return false;
    word* const turn = words_ + board::turn_at(round_.turns++);
    turn[board::turn::actor] = static_cast<word>(actor);
    turn[board::turn::messages] = static_cast<word>(count);
    turn[board::turn::first_message] = static_cast<word>(first);
    turn[board::turn::first_envelope] = static_cast<word>(board::outbound + round_.sent_words);
    round_.messages += static_cast<int>(count);
    round_.message_words += static_cast<int>(count * message_words_);
    round_.sent_words += static_cast<int>(count * limits_.reserve);
    longest_ = std::max(longest_, count);
    return true;
  }

  /// Clears an actor's bit, unless a sender has seen it set.
  bool forget(int actor) {
    const mailbox& inbox = ring_.inbox(actor);
    *inbox.whose().flags &= ~inbox.whose().bit;
    if (inbox.is_empty()) return true;
    *inbox.whose().flags |= inbox.whose().bit;
    return false;
  }

  /// Whoever has a reply finds its message counted. After a fault, what the messages before it sent still goes out.
  WEFT_INLINE void conclude() {
    const int turns = std::exchange(round_, {}).turns;
    std::exception_ptr failure;
    for (int k = 0; k < turns; ++k) {
      const word *const turn = words_ + board::turn_at(k), *const outcome = words_ + board::outcome_at(k);
      const bool has_faulted = outcome[board::outcome::has_faulted] != 0;
      const word count = has_faulted ? outcome[board::outcome::message] : turn[board::turn::messages];
      const auto actor = static_cast<int>(turn[board::turn::actor]);
      handled.store(handled.load(std::memory_order_relaxed) + count, std::memory_order_relaxed);
      try {
        post.route(actor, has_faulted ? 0 : count, words_ + turn[board::turn::first_envelope],
                   words_ + outcome[has_faulted ? board::outcome::kept : board::outcome::end]);
        if (has_faulted) fail(describe_fault(what_, bound_, actor, outcome));
      } catch (const error&) {
        if (!failure) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    if (started_ != 0 || !entries_.empty()) keep_time();
  }

  void keep_time() {
    const std::uint64_t now = monotonic_nanoseconds();
    for (const std::uint64_t each : entries_) times.add(now - each);
    entries_.clear();
    if (started_ == 0) return;
    if (now - started_ > long_round) depth_ = std::max<std::size_t>(longest_ / 2, 1);
    else if (now - started_ < short_round && longest_ == depth_) depth_ = std::min(2 * depth_, limits_.depth);
  }

  const ring_program& what_;
  const launch& bound_;
  hub& ring_;
  district& area_;
  const round_limits limits_;
  word* const words_;
  const std::size_t message_words_;
  round round_;
  std::size_t next_ = 0, depth_ = 1, longest_ = 0;
  std::uint64_t started_ = 0;  ///< 0 if the round is not timed
  unsigned steps_ = 0;
  std::vector<std::uint64_t> entries_;
};
}  // namespace weft::detail::rings
