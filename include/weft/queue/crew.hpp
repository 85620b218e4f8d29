// The threads that run tasks, and the tasks that are ready for them.
//
// These are not oneTBB's threads, because a task blocks: on a device, in a host job or in a callback.
#pragma once

#include <weft/queue/task.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace weft::detail {
/// Waking a thread takes about this many nanoseconds, so one that would sleep first spins for as long.
inline constexpr std::uint64_t patience = 50'000;

inline bool spin_until(const auto& holds) {
  for (const std::uint64_t limit = monotonic_nanoseconds() + patience; !holds(); std::this_thread::yield())
    if (monotonic_nanoseconds() > limit) return false;
  return true;
}

/// Takes the scheduler's lock, which is held for far less time than a sleep would take.
inline void relock(std::unique_lock<std::mutex>& lock) {
  for (unsigned tries = 0; tries < 50; ++tries) {
    if (lock.try_lock()) return;
    for (unsigned i = 0; i < 4; ++i) spin_pause();  // each try takes the line from the holder
  }
  lock.lock();
}

/// Every function is called under the scheduler's lock.
class crew {
 public:
  /// Each thread calls `work`, which never returns.
  explicit crew(void (*work)()) : work_(work) {}

  /// Makes sure that a task for `where` can be run. Nothing after this can fail for want of memory or a thread.
  void prepare(const venue& where) {
    if (threads_ != 0 && where == prepared_) return;  // with no look at the stations, which other threads write
    for (const venue& each : {where, venue{}})
      if (station_at(each) == nullptr) stations_.push_back({each, nullptr, nullptr, 0, most_at(each)});
    if (threads_ == 0 && !hire()) fail("the system refused a thread to run queued work");
    prepared_ = where;
  }

  /// It runs once `call` has been called.
  void push(task::pointer ready, const venue& where) {
    station& line = *station_at(where);
    task* const added = ready.get();
    (line.first == nullptr ? line.first : line.last->next_ready) = std::move(ready);
    line.last = added;
  }

  /// Has a thread come, if a task is waiting for one. That calls the next.
  void call() {
    if (next_station() == nullptr) return;
    if (spinning_ != 0 || starting_ != 0) is_called_.store(true, std::memory_order_relaxed);
    else if (sleeping_ != 0) wake_one();
    else hire();  // if that fails, a thread that is busy will come
  }

  void arrive() { --starting_; }

  /// Waits for a task, and takes a place for it at `where`.
  task::pointer take(std::unique_lock<std::mutex>& lock, venue& where) {
    for (bool has_spun = false;; has_spun = !has_spun) {
      if (station* const line = next_station()) {
        task::pointer next = std::exchange(line->first, std::move(line->first->next_ready));
        enter(where = line->where);
        call();
        return next;
      }
      if (has_spun || spinning_ != 0) {
        ++sleeping_, sleep(lock), --sleeping_;
        continue;
      }
      ++spinning_, is_called_.store(false, std::memory_order_relaxed), lock.unlock();
      spin_until([&] { return is_called_.load(std::memory_order_relaxed); });
      relock(lock), --spinning_;
    }
  }

  void enter(const venue& where) { ++station_at(where)->running; }
  void leave(const venue& where) { --station_at(where)->running; }

 private:
  struct station {
    venue where;
    task::pointer first;
    task* last;
    unsigned running, most;
  };

  /// A device does one thing at a time on each lane. The host's limit only bounds the threads.
  static unsigned most_at(const venue& where) {
    return where.what == venue::host  ? 64
           : where.what == venue::cpu ? std::max(std::thread::hardware_concurrency(), 2U)
                                      : 1;
  }

  station* station_at(const venue& where) {
    for (station& each : stations_)
      if (each.where == where) return &each;
    return nullptr;
  }

  /// The one with room whose task is oldest.
  station* next_station() {
    station* best = nullptr;
    for (station& each : stations_)
      if (each.first != nullptr && each.running < each.most &&
          (best == nullptr || each.first->number < best->first->number))
        best = &each;
    return best;
  }

  /// Not on the scheduler's lock: a thread that woke to find that held, as its caller mostly does, would sleep again.
  void sleep(std::unique_lock<std::mutex>& lock) {
    std::unique_lock own(sleep_mutex_);
    lock.unlock();
    wake_.wait(own);
    own.unlock();
    relock(lock);
  }

  void wake_one() {
    sleep_mutex_.lock(), sleep_mutex_.unlock();  // all that count as sleeping are then waiting, or have woken
    wake_.notify_one();
  }

  bool hire() noexcept {
    try {
      std::thread(work_).detach();
    } catch (const std::exception&) {
      return false;
    }
    ++threads_, ++starting_;
    return true;
  }

  void (*work_)();
  std::vector<station> stations_;
  venue prepared_;
  unsigned threads_ = 0, starting_ = 0, spinning_ = 0, sleeping_ = 0;
  std::atomic<bool> is_called_ = false;
  std::mutex sleep_mutex_;
  std::condition_variable wake_;
};
}  // namespace weft::detail
