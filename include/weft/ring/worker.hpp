// The thread that drives a dispatcher.
#pragma once

#include <weft/ring/setting.hpp>

#include <thread>

namespace weft::detail::rings {
/// A thread that waits for a ring can take the dispatcher's steps itself, which spares a message two trips between
/// cores. The worker then stands by, and looks again after each `patience`. With a resident kernel it only ever is a
/// third party. On the CPU it does the work, so there it stands by only while messages come one at a time.
class alignas(apart) worker {
  using progress = dispatcher::progress;

 public:
  template <class... Parts>
  worker(hub& ring, district& area, const setting& settled, Parts&&... parts)
      : own(std::forward<Parts>(parts)...),
        ring_(ring),
        bell_(*area.work),
        spins_(settled.is_persistent()),
        is_resident_(settled.is_resident()) {}

  dispatcher own;

  void start() {
    is_halting_ = false;
    thread_ = std::thread([this] { run(); });
    is_taken_.store(false, std::memory_order_release);
  }

  void ask_to_halt() {
    is_halting_ = true;
    bell_.ring(), recall();
  }

  /// Returns when no round is under way, and none can begin.
  void halt() {
    if (thread_.joinable()) {
      thread_.join();
      while (is_taken_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    guarded([&] { is_broken_ ? void() : own.finish(); });
    guarded([&] { own.runner->rest(); });
  }

  /// Takes a step, unless another thread is taking one.
  void help(bool is_waiting) {
    if (is_waiting && !has_help_.load(std::memory_order_relaxed)) has_help_.store(true, std::memory_order_relaxed);
    if (!must_halt() && step(false) == progress::much && !is_resident_) recall();
  }

  /// Ends its standing by.
  void recall() {
    if (has_help_) has_help_ = false;
    recalled_.ring();
  }

 private:
  [[nodiscard]] bool must_halt() const { return is_halting_ || ring_.has_failed(); }

  void guarded(const auto& work) {
    try {
      work();
    } catch (...) {
      is_broken_ = true;
      ring_.fail_with(std::current_exception());
    }
  }

  progress step(bool tidies) {
    if (is_taken_.load(std::memory_order_relaxed) || is_taken_.exchange(true, std::memory_order_acquire))
      return progress::awaited;
    progress made = progress::some;
    if (!is_broken_) guarded([&] { made = own.step(tidies); });
    is_taken_.store(false, std::memory_order_release);
    return made;
  }

  void run() {
    const ieee_mode mode;
    progress made = progress::none;
    for (patience waiting; !must_halt();) {
      if (has_help_.load(std::memory_order_relaxed) && (is_resident_ || made != progress::much)) {
        stand_by(), waiting = {};
        continue;
      }
      made = step(false);
      if (made >= progress::some) waiting = {};
      else if (spins_ && waiting.lasts()) continue;
      else if (made == progress::awaited) sleep_for(dispatcher::nap);
      else rest(), waiting = {};
    }
  }

  void stand_by() {
    const std::uint64_t ticket = recalled_.arm();
    if (has_help_.exchange(false) && !must_halt()) recalled_.sleep(ticket, patience::nanoseconds);
  }

  void rest() {
    const std::uint64_t ticket = bell_.arm();
    const progress made = step(true);
    if (made == progress::none && !must_halt()) bell_.sleep(ticket);
  }

  hub& ring_;
  bell& bell_;
  bell recalled_;
  const bool spins_, is_resident_;
  bool is_broken_ = false;  ///< the dispatcher has thrown
  std::atomic<bool> is_taken_ = true, is_halting_ = false, has_help_ = false;
  std::thread thread_;
};
}  // namespace weft::detail::rings
