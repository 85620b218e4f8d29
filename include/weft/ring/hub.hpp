// The part of a ring that senders use. Topics and other rings share it, and it refers to none of them.
#pragma once

#include <weft/core/error.hpp>
#include <weft/ring/mailbox.hpp>
#include <weft/runtime/host_pool.hpp>

#include <exception>
#include <span>

namespace weft::detail::rings {
/// The neighbouring actors that one worker serves.
struct district {
  int first = 0, actors = 0;
  std::vector<std::atomic<std::uint64_t>> flags;  ///< a bit for each whose inbox may have messages
  std::shared_ptr<bell> work = std::make_shared<bell>();
};

WEFT_SHARED inline constinit std::atomic<unsigned> forks = 0;

WEFT_SHARED inline unsigned forks_so_far() {
  [[maybe_unused]] static const bool is_counting = (on_fork_in_child([] { ++forks; }), true);
  return forks;
}

class hub {
 public:
  /// `options` leaves nothing to weft. With `reply_bytes` 0 there are no replies.
  hub(std::string_view ring, const ring_options& options, std::size_t message_bytes, std::size_t reply_bytes)
      : name(ring),
        actors(options.actors),
        policy(options.policy),
        districts(static_cast<std::size_t>(options.workers)) {
    const std::size_t inbox_bytes = lock_free_queue::bytes_for(options.capacity, message_bytes);
    const std::size_t replies = reply_bytes != 0 ? options.reply_capacity : 1;
    inbox_memory_ = take_host_block(static_cast<std::size_t>(actors), inbox_bytes, true);
    reply_memory_ = take_host_block(1, lock_free_queue::bytes_for(replies, reply_bytes), true);
    replies_.open(static_cast<char*>(reply_memory_->host_address), replies, reply_bytes, policy, {&name, -1, &replied});

    inboxes_ = std::vector<mailbox>(static_cast<std::size_t>(actors));
    auto* memory = static_cast<char*>(inbox_memory_->host_address);
    int actor = 0;
    for (std::size_t i = 0; i < districts.size(); ++i) {
      district& each = districts[i];
      each.first = actor;
      each.actors = static_cast<int>(inboxes_.size() * (i + 1) / districts.size()) - actor;
      // The spare words keep the heap from putting anything that is often written on the same cache line.
      each.flags = std::vector<std::atomic<std::uint64_t>>(static_cast<std::size_t>(each.actors) / 64 + apart / 8);
      for (std::size_t k = 0; actor < each.first + each.actors; ++k, ++actor, memory += inbox_bytes)
        inbox(actor).open(memory, options.capacity, message_bytes, policy,
                          {&name, actor, each.work.get(), &each.flags[k / 64], std::uint64_t{1} << k % 64});
    }
  }

  const std::string name;
  const int actors;
  const when_full policy;
  std::vector<district> districts;
  std::atomic<bool> is_draining = false, has_stopped = false;
  const std::shared_ptr<bell> room = std::make_shared<bell>();  ///< for the host's senders
  bell replied;
  std::atomic<std::uint64_t> rejected = 0;

  mailbox& inbox(int actor) { return inboxes_[static_cast<std::size_t>(actor)]; }
  std::span<mailbox> inboxes() { return inboxes_; }
  mailbox& replies() { return replies_; }

  /// `asker` starts the error's message.
  template <std::integral Number>
  mailbox& checked_inbox(Number actor, const auto&... asker) {
    if (std::cmp_less(+actor, 0) || std::cmp_greater_equal(+actor, actors)) [[unlikely]]
      fail(asker..., "the ring ", name, " has no actor ", actor, "; its actors are 0 to ", actors - 1);
    return inbox(static_cast<int>(actor));
  }

  /// A child of a fork has none of the ring's threads, and must not wait for them.
  [[nodiscard]] bool is_inherited() const { return forks_ != forks.load(std::memory_order_relaxed); }
  void check_process() const {
    if (is_inherited()) [[unlikely]]
      fail("the ring ", name, " was launched before a fork, and does not run in the child");
  }

  /// Refuses all further messages from outside.
  void close() {
    for (mailbox& each : inboxes_) each.close();
    wake_all();
  }

  void wake_all() {
    for (district& each : districts) each.work->ring();
    replied.ring();
  }

  /// Only the first failure is kept.
  void fail_with(std::exception_ptr cause) {
    {
      const std::lock_guard lock(mutex_);
      if (has_failed_) return;
      failure_ = std::move(cause);
      has_failed_ = true;
    }
    close();
  }

  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[noreturn]] void rethrow() const { std::rethrow_exception(failure_); }

 private:
  std::atomic<bool> has_failed_ = false;
  const unsigned forks_ = forks_so_far();
  std::vector<mailbox> inboxes_;
  memory_pool::lease inbox_memory_, reply_memory_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  mailbox replies_;
};

/// Offers messages from the host, and waits for room if the policy says so. `meanwhile` is called as it spins.
WEFT_INLINE mailbox::receipt send_from_host(hub& ring, mailbox& to, parcel given,
                                            const std::invocable auto& meanwhile) {
  ring.check_process();
  mailbox::receipt done;
  std::uint64_t ticket = 0;
  bool is_armed = false;
  for (patience waiting;;) {
    const mailbox::receipt more = to.offer(given.after(done.count), access::outside);
    done = {done.count + more.count, more.is_closed};
    if (done.count == given.count || done.is_closed) return done;
    if (ring.policy == when_full::reject) return ring.rejected += given.count - done.count, done;
    if (more.count != 0) waiting = {};
    if (std::exchange(is_armed, false) && more.count == 0) {
      ring.room->sleep(ticket);
    } else if (meanwhile(); !waiting.lasts()) {
      ticket = ring.room->arm(), is_armed = true;
      to.call_when_room(ring.room);
    }
  }
}
}  // namespace weft::detail::rings
