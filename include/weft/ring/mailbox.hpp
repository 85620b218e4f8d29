// An actor's inbox, or a ring's replies: a queue, what happens when it is full, and whom it wakes.
#pragma once

#include <weft/ring/bell.hpp>
#include <weft/ring/lock_free_queue.hpp>
#include <weft/ring/options.hpp>

#include <memory>
#include <string>

namespace weft::detail::rings {
/// A ring that drains must not wait for anyone outside it, so what it sends them may `spill` past a queue's capacity.
enum class access : std::uint8_t { outside, inside, spill };

class mailbox {
 public:
  using receipt = lock_free_queue::receipt;

  /// Whose it is. The bit tells an actor's worker to look here, and the bell rings only when that bit is set anew.
  struct owner {
    const std::string* ring = nullptr;
    int actor = -1;  ///< or the host
    bell* reader = nullptr;
    std::atomic<std::uint64_t>* flags = nullptr;
    std::uint64_t bit = 0;
  };

  void open(char* zeros, std::size_t capacity, std::size_t message_bytes, when_full policy, const owner& whose) {
    queue_.open(zeros, capacity, message_bytes, whose.actor >= 0);
    policy_ = policy;
    owner_ = whose;
  }

  [[nodiscard]] const owner& whose() const { return owner_; }
  [[nodiscard]] std::size_t message_bytes() const { return queue_.message_bytes(); }

  /// Counts those that it has taken or dropped. The others are their sender's still.
  WEFT_INLINE receipt offer(parcel given, access from) {
    receipt done = is_behind_spill(from) ? receipt{} : queue_.push(given, from == access::inside);
    if (done.count < given.count && !done.is_closed) [[unlikely]] {
      const receipt more = overflow(given.after(done.count), from);
      done = {done.count + more.count, more.is_closed};
    }
    if (done.count == 0 || (owner_.flags != nullptr && (*owner_.flags & owner_.bit) != 0)) return done;
    if (owner_.flags != nullptr) *owner_.flags |= owner_.bit;
    owner_.reader->ring();
    return done;
  }

  WEFT_INLINE std::size_t take(messages<char> into, std::vector<std::uint64_t>* entries = nullptr) {
    std::size_t count = queue_.pop(into, entries);
    if (count < into.count && has_spill_) [[unlikely]]
      count += take_spilled(into.after(count));
    if (count != 0 && has_waiters_) [[unlikely]]
      wake_waiters();
    return count;
  }

  /// Has `waiter` rung when some are next taken, or when it is closed.
  void call_when_room(const std::shared_ptr<bell>& waiter) {
    const std::lock_guard lock(mutex_);
    if (std::find(waiters_.begin(), waiters_.end(), waiter) == waiters_.end()) waiters_.push_back(waiter);
    has_waiters_ = true;
  }

  /// From now on only its own ring's actors can send to it.
  void close() {
    {
      const std::lock_guard lock(mutex_);
      queue_.close();
    }
    if (has_waiters_) wake_waiters();
  }

  [[nodiscard]] bool is_closed() const { return queue_.is_closed(); }
  [[nodiscard]] bool is_full(access from) const { return is_behind_spill(from) || queue_.is_full(); }
  [[nodiscard]] bool is_empty() const { return queue_.size() == 0 && !has_spill_; }

  [[nodiscard]] std::size_t size() const {
    const std::uint64_t taken = unspilled_;
    return queue_.size() + (spilled_ - taken);
  }

  /// All that ever came in, and those of them that made way for others.
  [[nodiscard]] std::uint64_t accepted() const { return queue_.pushed() + spilled_; }
  [[nodiscard]] std::uint64_t evicted() const { return evicted_; }
  [[nodiscard]] std::uint64_t dropped() const { return evicted_ + turned_away_; }

  /// For ring/cycles.hpp, under its lock.
  mailbox* waits_for = nullptr;
  std::uint64_t last_walk = 0;

 private:
  /// A ring's own actors never spill here, so they may pass what has been spilled, and cannot be made to wait by it.
  [[nodiscard]] bool is_behind_spill(access from) const { return has_spill_ && from != access::inside; }

  WEFT_OUTLINE receipt overflow(parcel rest, access from) {
    if (policy_ == when_full::drop_newest) return turned_away_ += rest.count, receipt{rest.count};
    if (policy_ != when_full::drop_oldest)
      return from == access::spill ? spill(rest) : receipt{0, from == access::outside && is_closed()};
    receipt done;
    while (done.count < rest.count && !done.is_closed) {
      const std::size_t dropped = queue_.make_room(rest.count - done.count);
      evicted_ += dropped;
      const receipt more = queue_.push(rest.after(done.count), from == access::inside);
      done = {done.count + more.count, more.is_closed};
      if (dropped + more.count == 0) std::this_thread::yield();  // the oldest is still being written
    }
    return done;
  }

  receipt spill(parcel rest) {
    const std::lock_guard lock(mutex_);
    if (is_closed()) return {0, true};
    const std::size_t start = spill_.size(), bytes = message_bytes();
    spill_.resize(start + rest.count * bytes);
    for (std::size_t i = 0; i < rest.count; ++i) std::memcpy(&spill_[start + i * bytes], rest.after(i).data, bytes);
    spilled_ += rest.count;
    has_spill_ = true;
    return {rest.count};
  }

  /// What is in the queue was sent earlier.
  WEFT_OUTLINE std::size_t take_spilled(messages<char> into) {
    const std::lock_guard lock(mutex_);
    if (queue_.size() != 0) return 0;
    const std::size_t left = spilled_ - unspilled_, count = std::min(into.count, left), bytes = message_bytes();
    for (std::size_t i = 0; i < count; ++i)
      std::memcpy(into.after(i).data, &spill_[spill_.size() - (left - i) * bytes], bytes);
    unspilled_ += count;
    if (count == left) spill_ = std::vector<char>(), has_spill_ = false;
    return count;
  }

  WEFT_OUTLINE void wake_waiters() {
    const std::lock_guard lock(mutex_);
    has_waiters_ = false;
    for (const std::shared_ptr<bell>& each : waiters_) each->ring();
    waiters_.clear();
  }

  lock_free_queue queue_;
  owner owner_;
  when_full policy_ = when_full::wait;
  std::atomic<bool> has_spill_ = false, has_waiters_ = false;
  std::vector<char> spill_;
  std::vector<std::shared_ptr<bell>> waiters_;
  std::mutex mutex_;  ///< for those two
  std::atomic<std::uint64_t> spilled_ = 0, unspilled_ = 0, evicted_ = 0, turned_away_ = 0;
};
}  // namespace weft::detail::rings
