// A bounded queue of messages, for any number of senders and takers.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/ring/board.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

namespace weft::detail::rings {
/// Two cache lines, as processors fetch them in pairs.
inline constexpr std::size_t apart = 128;

/// Messages that lie `stride` bytes from each other.
template <class Byte>
struct messages {
  Byte* data = nullptr;
  std::size_t count = 0, stride = 0;

  [[nodiscard]] messages after(std::size_t done) const { return {data + done * stride, count - done, stride}; }
};
using parcel = messages<const char>;

/// A sender claims a run of positions by moving the tail, and then fills each slot and stamps it with its position. A
/// taker copies the stamped run at the head and then moves the head, and gives up what another has taken meanwhile. So
/// takers write no slot and hold nobody up, and a sender holds up only what is behind its own claim.
///
/// The head and the tail move by sequentially consistent operations, as a `bell` needs.
class lock_free_queue {
 public:
  static constexpr std::size_t largest_capacity = 1 << 30;

  struct receipt {
    std::size_t count = 0;
    bool is_closed = false;
  };

  /// The memory that `open` takes, which is a multiple of `apart`.
  static constexpr std::size_t bytes_for(std::size_t capacity, std::size_t message_bytes) {
    const std::size_t slots = std::bit_ceil(capacity);
    const std::size_t bytes = times_for(slots) * sizeof(time) + slots * (1 + words_for(message_bytes)) * sizeof(word);
    return (bytes + apart - 1) / apart * apart;
  }

  void open(char* zeros, std::size_t capacity, std::size_t message_bytes, bool is_timed) {
    capacity_ = capacity;
    mask_ = std::bit_ceil(capacity) - 1;
    bytes_ = message_bytes;
    slot_words_ = 1 + words_for(message_bytes);
    slots_ = reinterpret_cast<word*>(zeros);
    const std::size_t times = times_for(mask_ + 1);
    if (is_timed) times_ = reinterpret_cast<time*>(zeros + bytes_for(capacity, message_bytes)) - times;
  }

  /// Adds as many as there is room for. Once it is closed, only senders that are `inside` can.
  WEFT_INLINE receipt push(parcel given, bool is_inside) {
    std::uint64_t tail = tail_, first = 0;
    std::size_t count = 0;
    do {
      if ((tail & closed) != 0 && !is_inside) return {0, true};
      first = tail & ~closed;
      std::uint64_t head = head_seen_.load(std::memory_order_acquire);
      if (first + given.count > head + capacity_) head_seen_.store(head = head_, std::memory_order_release);
      count = std::min<std::uint64_t>(given.count, head + capacity_ - first);
      if (count == 0) return {};
    } while (!tail_.compare_exchange_weak(tail, tail + count));

    if (times_ != nullptr && first_timed(first) < first + count) [[unlikely]]
      note_time(first, first + count);
    const layout own(*this);
    // The first comes last, or a taker would follow on the sender's heels and pull each cache line from under it.
    for (std::size_t i = 1; i < count; ++i) own.fill(first + i, given.data + i * given.stride);
    own.fill(first, given.data);
    return {count};
  }

  /// Takes what is ready, unless others keep taking all of that first. It may overwrite all of `into`, and adds to
  /// `entries` when each that was timed came in.
  WEFT_INLINE std::size_t pop(messages<char> into, std::vector<std::uint64_t>* entries = nullptr) {
    const layout own(*this);
    std::uint64_t head = head_;
    for (int tries = 0; tries < most_tries; ++tries) {
      const std::uint64_t first = head;
      std::size_t count = 0;
      for (; count < into.count && own.is_ready(first + count); ++count)
        own.copy(into.data + count * into.stride, own.slot_at(first + count) + 1);
      if (count == 0) {
        if ((head = head_) == first) break;
        continue;
      }
      const std::uint64_t limit = first + count;
      const std::size_t known = entries != nullptr ? entries->size() : 0;
      for (std::uint64_t at = first_timed(first); entries != nullptr && at < limit; at += timed_one_in)
        entries->push_back(time_of(at).load(std::memory_order_relaxed));
      // The copies from the head on are good, however far others have moved it.
      while (!head_.compare_exchange_weak(head, limit) && head < limit) {
      }
      if (head == first) [[likely]]
        return count;
      forget(into, entries, known, first, std::min(head, limit), limit);
      if (head < limit) return limit - head;
    }
    return 0;
  }

  /// Drops the oldest, as far as they are ready and `wanted` more would not fit. Gives how many.
  std::size_t make_room(std::size_t wanted) {
    const layout own(*this);
    std::uint64_t head = head_;
    const std::uint64_t needed = pushed() + std::min(wanted, capacity_);
    std::size_t count = 0;
    while (head + count + capacity_ < needed && own.is_ready(head + count)) ++count;
    return count != 0 && head_.compare_exchange_strong(head, head + count) ? count : 0;
  }

  void close() { tail_ |= closed; }
  [[nodiscard]] bool is_closed() const { return (tail_ & closed) != 0; }

  [[nodiscard]] std::uint64_t pushed() const { return tail_ & ~closed; }
  [[nodiscard]] std::size_t message_bytes() const { return bytes_; }

  /// With those that are claimed and not yet ready.
  [[nodiscard]] std::size_t size() const {
    const std::uint64_t head = head_;
    return std::min<std::uint64_t>(pushed() - head, capacity_);
  }

  [[nodiscard]] bool is_full() const {
    const std::uint64_t tail = pushed();
    return tail >= head_ + capacity_;
  }

 private:
  using time = std::uint64_t;
  static constexpr std::uint64_t closed = std::uint64_t{1} << 63;
  static constexpr int most_tries = 16;
  /// Reading the clock takes about as long as all the rest of a message's way.
  static constexpr std::uint64_t timed_one_in = 16;

  /// A copy that no store to a message can alias. A taker may read a slot while it is refilled, so every word is
  /// atomic.
  struct layout {
    explicit layout(const lock_free_queue& whole)
        : slots(whole.slots_), mask(whole.mask_), slot_words(whole.slot_words_), bytes(whole.bytes_) {}

    [[nodiscard]] word* slot_at(std::uint64_t position) const { return slots + (position & mask) * slot_words; }

    [[nodiscard]] bool is_ready(std::uint64_t position) const {
      return std::atomic_ref(*slot_at(position)).load(std::memory_order_acquire) == stamp_of(position);
    }

    WEFT_INLINE void fill(std::uint64_t position, const char* from) const {
      word* const slot = slot_at(position);
      write(slot + 1, from);
      std::atomic_ref(*slot).store(stamp_of(position), std::memory_order_release);
    }

    WEFT_INLINE void write(word* to, const char* from) const {
      std::size_t left = bytes;
      for (word next = 0; left >= sizeof(word); left -= sizeof(word), from += sizeof(word)) {
        std::memcpy(&next, from, sizeof(word));
        std::atomic_ref(*to++).store(next, std::memory_order_relaxed);
      }
      if (left == 0) return;
      word last = 0;
      while (left-- > 0) last = last << 8 | static_cast<unsigned char>(from[left]);
      std::atomic_ref(*to).store(last, std::memory_order_relaxed);
    }

    WEFT_INLINE void copy(char* to, word* from) const {
      std::size_t left = bytes;
      for (; left >= sizeof(word); left -= sizeof(word), to += sizeof(word)) {
        const word next = std::atomic_ref(*from++).load(std::memory_order_relaxed);
        std::memcpy(to, &next, sizeof(word));
      }
      if (left == 0) return;
      for (word last = std::atomic_ref(*from).load(std::memory_order_relaxed); left-- > 0; last >>= 8)
        *to++ = static_cast<char>(last);
    }

    word* slots;
    std::size_t mask, slot_words, bytes;
  };

  static constexpr word stamp_of(std::uint64_t position) { return static_cast<word>(position + 1); }
  static constexpr std::size_t times_for(std::size_t slots) { return std::max<std::size_t>(slots / timed_one_in, 1); }
  static constexpr std::uint64_t first_timed(std::uint64_t from) {
    return (from + timed_one_in - 1) & ~(timed_one_in - 1);
  }

  [[nodiscard]] std::atomic_ref<time> time_of(std::uint64_t position) const {
    return std::atomic_ref(times_[(position & mask_) / timed_one_in]);
  }

  /// Drops the copies of the positions from `first` to below `kept`.
  WEFT_OUTLINE static void forget(messages<char> into, std::vector<std::uint64_t>* entries, std::size_t known,
                                  std::uint64_t first, std::uint64_t kept, std::uint64_t limit) {
    std::memmove(into.data, into.after(kept - first).data, (limit - kept) * into.stride);
    if (entries == nullptr) return;
    const auto start = entries->begin() + static_cast<std::ptrdiff_t>(known);
    entries->erase(start, start + static_cast<std::ptrdiff_t>((first_timed(kept) - first_timed(first)) / timed_one_in));
  }

  void note_time(std::uint64_t first, std::uint64_t limit) const {
    const time now = monotonic_nanoseconds();
    for (std::uint64_t at = first_timed(first); at < limit; at += timed_one_in)
      time_of(at).store(now, std::memory_order_relaxed);
  }

  alignas(apart) std::atomic<std::uint64_t> tail_ = 0;
  std::atomic<std::uint64_t> head_seen_ = 0;  ///< spares senders the head's cache line while there is room
  alignas(apart) std::atomic<std::uint64_t> head_ = 0;
  alignas(apart) word* slots_ = nullptr;
  time* times_ = nullptr;
  std::size_t capacity_ = 0, mask_ = 0, slot_words_ = 0, bytes_ = 0;
};
}  // namespace weft::detail::rings
