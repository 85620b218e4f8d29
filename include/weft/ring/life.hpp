// A ring's life cycle: launch, pause, resume, stop and failure.
#pragma once

#include <weft/ring/loan.hpp>
#include <weft/ring/setting.hpp>
#include <weft/ring/worker.hpp>
#include <weft/runtime/device_user.hpp>

namespace weft::detail::rings {
/// While it is paused a ring has no thread, no kernel and no claim on its buffers. Any thread may call any function.
class life {
 public:
  /// `arguments` are those of the body's parameters, and `outlets` all that its envelopes can name.
  life(const ring_program& what, const ring_options& options, placement place, launch arguments,
       std::vector<outlet> outlets)
      : outlets_(std::move(outlets)),
        setting_(what, options, place, outlets_),
        hub_(std::make_shared<hub>(what.turn.source.name, setting_.options, what.message_bytes, what.reply_bytes)),
        bound_(std::move(arguments)) {
    bound_.what = &what.turn;
    bound_.arrays.resize(what.turn.source.parameters.size(), borrowed_array(nullptr, 0, 1));
    bound_.scalars.insert(bound_.scalars.end(), {0, to_bits(hub_->actors), to_bits(setting_.options.most_sends)});
    for (district& area : hub_->districts)
      workers_.push_back(std::make_unique<worker>(*hub_, area, setting_, what, bound_, *hub_, area, outlets_,
                                                  setting_.engine_for(area), setting_.limits));
    start();
    if (setting_.target != nullptr) at_exit_.emplace([this] { abandon(); });
  }
  life(const life&) = delete;
  life& operator=(const life&) = delete;

  ~life() {
    at_exit_.reset();
    abandon();
  }

  [[nodiscard]] const std::shared_ptr<hub>& shared_hub() const { return hub_; }
  [[nodiscard]] const setting& settled() const { return setting_; }
  [[nodiscard]] std::span<const std::unique_ptr<worker>> workers() const { return workers_; }
  [[nodiscard]] bool is_paused() const { return is_paused_; }
  [[nodiscard]] bool has_stopped() const { return hub_->has_stopped; }

  void pause() {
    const auto lock = locked();
    halt();
    if (hub_->has_failed()) raise_locked();
    is_paused_ = !has_stopped();
    hub_->replied.ring();
  }

  /// While it is paused, does a worker's job of delivering what waits for room. False if it must be called again.
  bool deliver_backlogs() {
    if (!is_paused_) return true;
    const std::unique_lock lock(mutex_, std::try_to_lock);
    try {
      for (std::size_t i = 0; lock && is_paused_ && i < workers_.size(); ++i) workers_[i]->own.post.retry();
    } catch (const error&) {
      hub_->fail_with(std::current_exception());
    }
    return lock.owns_lock();
  }

  void resume() {
    const auto lock = locked();
    if (hub_->has_failed()) raise_locked();
    if (has_stopped()) fail("the ring ", hub_->name, " has stopped, and cannot resume");
    if (!loan_) start();
  }

  void stop() {
    const auto lock = locked();
    if (!has_stopped() && !hub_->has_failed()) {
      if (!loan_) start();
      hub_->is_draining = true;
      hub_->close();
      patience waiting;
      for (std::uint32_t nap = 10'000; !hub_->has_failed() && !is_drained();)
        if (!waiting.lasts()) sleep_for(nap = std::min(2 * nap, 1'000'000U));
      end();
    }
    if (hub_->has_failed()) raise_locked();
  }

  /// Throws the ring's failure, once its buffers can be used again.
  [[noreturn]] WEFT_COLD void raise() {
    const auto lock = locked();
    raise_locked();
  }

 private:
  std::unique_lock<std::mutex> locked() { return hub_->check_process(), std::unique_lock(mutex_); }

  [[noreturn]] void raise_locked() {
    end();
    hub_->rethrow();
  }

  /// If it throws, the ring is paused.
  void start() {
    loan_.emplace(bound_, setting_.target != nullptr ? setting_.target->own_driver() : nullptr);
    try {
      for (const auto& each : workers_) each->own.runner->attach(loan_->work);
      for (const auto& each : workers_) each->start();
      is_paused_ = false;
    } catch (...) {
      halt();
      throw;
    }
  }

  void halt() noexcept {
    if (!loan_) return;
    for (const auto& each : workers_) each->ask_to_halt();
    for (const auto& each : workers_) each->halt();
    try {
      loan_->give_back();
    } catch (...) {
      hub_->fail_with(std::current_exception());
    }
    loan_.reset();
  }

  /// Messages that have not been handled are lost.
  void abandon() noexcept {
    if (hub_->is_inherited()) return;
    hub_->fail_with(abandoned_);
    for (const auto& each : workers_) each->own.runner->abandon();
    const std::lock_guard lock(mutex_);
    halt();
    hub_->has_stopped = true;
  }

  void end() {
    if (has_stopped()) return;
    is_paused_ = false;
    halt();
    for (const auto& each : workers_) each->own.post.salvage(), each->own.runner->retire();
    hub_->has_stopped = true;
    hub_->replied.ring();
  }

  /// Both counts only grow, and a message is finished after all that it sent has been accepted. So if the one that is
  /// read first equals the other, there was a moment with nothing left to do.
  bool is_drained() {
    std::uint64_t gone = 0, accepted = 0;
    for (const auto& each : workers_) gone += each->own.post.finished.load(std::memory_order_acquire);
    for (const mailbox& each : hub_->inboxes()) gone += each.evicted();
    for (const mailbox& each : hub_->inboxes()) accepted += each.accepted();
    return gone == accepted;
  }

  const std::vector<outlet> outlets_;
  setting setting_;
  const std::shared_ptr<hub> hub_;
  launch bound_;
  std::vector<std::unique_ptr<worker>> workers_;
  std::atomic<bool> is_paused_ = false;
  std::mutex mutex_;
  const std::exception_ptr abandoned_ =
      std::make_exception_ptr(error(concat("weft: the ring ", hub_->name, " has ended, as exit has begun")));
  std::optional<loan> loan_;  ///< while it runs
  std::optional<device_user> at_exit_;
};
}  // namespace weft::detail::rings
