// The host's side of a ring: sending, receiving and watching.
#pragma once

#include <weft/ring/life.hpp>

namespace weft::detail::rings {
class port : public life {
 public:
  using life::life;

  /// Gives the number that were not rejected.
  template <std::integral Number>
  WEFT_INLINE std::size_t send(Number actor, parcel given) {
    if (ring_.has_failed()) [[unlikely]]
      raise_news();
    return send_to(ring_.checked_inbox(actor), given.data, given.count, given.stride);
  }

  /// The first call after a failure throws it. Later ones give what was replied before it, and then throw again.
  WEFT_OUTLINE std::size_t receive(char* room, std::size_t most, std::size_t stride, std::uint64_t timeout) {
    const messages<char> into{room, most, stride};
    ring_.check_process();
    mailbox& replies = ring_.replies();
    std::uint64_t start = 0;
    for (patience waiting;;) {
      if (ring_.has_failed() && !is_told_) [[unlikely]]
        raise_news();
      const bool is_over = has_stopped(), was_paused = is_paused();
      if (const std::size_t count = replies.take(into); count != 0 || into.count == 0) return asked = {}, count;
      if (is_over && replies.is_empty()) return ring_.has_failed() ? (raise_news(), 0) : 0;
      const bool may_sleep = deliver_backlogs();
      if (help(timeout != 0) || was_paused)
        if (const std::size_t count = replies.take(into); count != 0) return asked = {}, count;
      if (timeout == 0 && !is_over) return 0;

      const std::uint64_t now = waiting.is_fresh() ? 0 : monotonic_nanoseconds();
      if (start == 0) start = now;
      if (now - start >= timeout && !is_over) return replies.take(into);
      if (!waiting.lasts()) sleep(may_sleep ? timeout - std::min(timeout, now - start) : 0, was_paused);
    }
  }

  [[nodiscard]] ring_statistics statistics() const {
    ring_statistics all;
    latencies::counts times{};
    for (const auto& each : workers()) {
      all.handled += each->own.handled;
      all.launches += each->own.runner->launches;
      each->own.times.add_to(times);
    }
    for (const mailbox& each : ring_.inboxes()) {
      const std::size_t depth = each.size();
      all.waiting += depth;
      all.deepest = std::max(all.deepest, depth);
      all.dropped += each.dropped();
    }
    all.dropped_replies = ring_.replies().dropped();
    all.rejected = ring_.rejected;
    all.replies = ring_.replies().size();
    all.latency = latencies::summary_of(times);
    return all;
  }

  [[nodiscard]] std::string explain() const {
    const ring_options& options = settled().options;
    const auto counted = [](auto number, const char* noun) {
      return concat(number, " ", noun, number == 1 ? "" : "s");
    };
    return concat(
        "the ring ", ring_.name, " on ", device_access::handle_to(settled().target).name(), ": ",
        counted(options.actors, "actor"), ", each with room for ", counted(options.capacity, "message"), "\n",
        settled().is_persistent() ? "persistent, " : "event-driven, ", settled().reason,
        settled().is_persistent() ? ", in " + counted(options.workers, is_resident_ ? "resident group" : "worker") : "",
        "\n");
  }

 private:
  /// A parcel would go through memory, and stall the processor for a tenth of a round trip.
  WEFT_OUTLINE std::size_t send_to(mailbox& inbox, const char* data, std::size_t count, std::size_t stride) {
    const parcel given{data, count, stride};
    const int actor = inbox.whose().actor;
    const mailbox::receipt done = send_from_host(
        ring_, inbox, given, [&] { is_resident_ ? worker_of(actor).help(true) : worker_of(actor).recall(); });
    if (done.is_closed && ring_.has_failed()) raise_news();
    if (done.is_closed)
      fail("the ring ", ring_.name, " has stopped, and takes no more messages",
           done.count == 0 ? "" : concat("; it took the first ", done.count, " of these ", given.count));
    if (is_resident_) worker_of(actor).help(false);
    else if (given.count > 1) worker_of(actor).recall();
    else if (lends_callers_) asked = {this, actor};
    return done.count;
  }

  [[nodiscard]] worker& worker_of(int actor) const {
    std::size_t i = 0;
    while (actor >= ring_.districts[i].first + ring_.districts[i].actors) ++i;
    return *workers()[i];
  }

  /// Tells whether it may have done anything.
  [[nodiscard]] bool help(bool is_waiting) const {
    if (is_resident_) {
      for (const auto& each : workers()) each->help(is_waiting);
      return true;
    }
    if (!lends_callers_ || asked.ring != this || asked.actor >= ring_.actors) return false;
    std::optional<ieee_mode> mode;
    if (has_floats_) mode.emplace();
    worker_of(asked.actor).help(is_waiting);
    return true;
  }

  void sleep(std::uint64_t nanoseconds, bool was_paused) {
    const std::uint64_t ticket = ring_.replied.arm();
    if (!ring_.replies().is_empty()) std::this_thread::yield();  // a reply is still being written
    else if (!ring_.has_failed() && !has_stopped() && is_paused() == was_paused)
      ring_.replied.sleep(ticket, nanoseconds);
  }

  [[noreturn]] WEFT_COLD void raise_news() {
    is_told_ = true;
    raise();
  }

  /// Whom this thread has last sent a single message, if it has had no reply since. That ring may be gone.
  struct question {
    const port* ring;
    int actor;
  };
  static inline constinit thread_local question asked{};

  hub& ring_ = *shared_hub();
  const bool is_resident_ = settled().is_resident(), lends_callers_ = settled().lends_callers();
  const bool has_floats_ = settled().body().has_floats;
  std::atomic<bool> is_told_ = false;
};
}  // namespace weft::detail::rings
