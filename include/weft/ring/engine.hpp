// What runs a worker's rounds: the CPU, or a launch on a device for each.
#pragma once

#include <weft/cpu/threads.hpp>
#include <weft/ring/program.hpp>
#include <weft/runtime/launching.hpp>

#include <exception>
#include <optional>

namespace weft::detail::rings {
/// One thread at a time uses it.
class engine {
 public:
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  virtual ~engine() = default;

  /// The host's side of the board.
  [[nodiscard]] word* words() const { return static_cast<word*>(const_cast<void*>(board_.data)); }

  /// Takes the ring's arguments, which it may use until `rest`. It builds what the device needs.
  virtual void attach(const launch& arguments) = 0;
  virtual void start(const round& next) = 0;
  /// Whether the round has ended, and its outcomes are on the board.
  virtual bool has_finished() { return true; }
  /// Returns when nothing of it runs on the device.
  virtual void rest() {}
  /// After the last `rest`, gives up its place on the device.
  virtual void retire() {}

  /// Any thread may call it, for good. A device that has a copy of the board does not hear it.
  void abandon() const { std::atomic_ref(words()[board::abandon]).store(1); }

  std::atomic<std::uint64_t> launches = 0;

 protected:
  engine(const ring_program& what, array_ref board) : what_(what), board_(std::move(board)) {
    words()[board::abandon] = 0;
  }

  void bind(const launch& arguments) {
    work_ = arguments;
    work_.arrays[what_.board_position()] = board_;
  }

  const ring_program& what_;
  const array_ref board_;
  launch work_;
};

class cpu_engine final : public engine {
 public:
  /// If it `is_launched`, oneTBB's threads share a large round.
  cpu_engine(const ring_program& what, std::size_t words, bool is_launched)
      : engine(what, allocate_array(words, sizeof(word), contents::any)), is_launched_(is_launched) {}

  void attach(const launch& arguments) override { bind(arguments), frame_.emplace(work_); }

  void start(const round& next) override {
    frame_->count = static_cast<std::uint32_t>(next.turns);
    if (!is_launched_) return static_cast<void>(what_.turn.run(*frame_));
    ++launches;
    constexpr std::size_t step_cost = 16, repeats = 32;  // a scalar step, in the bytes of vector work that it equals
    const std::size_t cost = static_cast<std::size_t>(next.messages) * what_.turn.source.code.size() * step_cost *
                             (what_.body.has_loop ? repeats : 1);
    const unsigned threads = std::min(cpu::thread_pool::instance().size(), frame_->count);
    next_turn_ = 0;
    if (threads == 1 || cost < cpu::settings().parallel_work) return static_cast<void>(what_.turn.run(*frame_));
    cpu::thread_pool::instance().run(threads, [](void* self) { static_cast<cpu_engine*>(self)->share(); }, this);
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  void share() {
    const ieee_mode mode;
    ir::launch_frame part = *frame_;
    const std::uint32_t turns = part.count, step = turns / 64 + 1;
    try {
      while ((part.first = next_turn_.fetch_add(step)) < turns)
        part.count = std::min(step, turns - part.first), what_.turn.run(part);
    } catch (...) {
      if (!has_thrown_.exchange(true)) thrown_ = std::current_exception();
    }
  }

  bool is_launched_;
  std::optional<host_launch_frame> frame_;
  std::atomic<std::uint32_t> next_turn_ = 0;
  std::atomic<bool> has_thrown_ = false;
  std::exception_ptr thrown_;  ///< by an external function
};

/// The board is a buffer of which only the parts in use are ever copied.
class launching_engine final : public engine {
 public:
  launching_engine(const ring_program& what, std::size_t words, accelerator& target)
      : engine(what, allocate_array(words, sizeof(word))),
        target_(target),
        device_(*target.own_driver()),
        memory_(board_.backing->on(device_, contents::current)) {}

  void attach(const launch& arguments) override {
    bind(arguments);
    work_.grid = {0, 1, 1};
    target_.run(work_);
  }

  void start(const round& next) override {
    const int first = board::turn_at(next.turns - 1), outcomes = board::outcome_at(next.turns - 1);
    device_.start_copy({&memory_, bytes(first)}, copy_end::on_host(words() + first),
                       bytes(board::inbound + next.message_words - first), lane::main);
    work_.grid[0] = static_cast<std::uint32_t>(next.turns);
    ++launches;
    if (const ir::thread_fault fault = target_.run(work_); fault.happened())
      fail(detail::describe_fault(work_, fault));  // the device's own: the body's are in the outcomes

    // A second wait costs less than copying much that was reserved and not used.
    constexpr int few_words = 1 << 14;
    fetch(outcomes, board::outbound + std::min(next.sent_words, few_words));
    int end = 0;
    for (int turn = 0; turn < next.turns; ++turn) {
      const word last = words()[board::outcome_at(turn) + board::outcome::end];
      if (last != words()[board::turn_at(turn) + board::turn::first_envelope]) end = static_cast<int>(last);
    }
    if (end > board::outbound + few_words) fetch(board::outbound + few_words, end);
  }

 private:
  static std::size_t bytes(int words) { return static_cast<std::size_t>(words) * sizeof(word); }

  void fetch(int first, int limit) { download(device_, words() + first, memory_, bytes(first), bytes(limit - first)); }

  accelerator& target_;
  driver& device_;
  const allocation& memory_;
};
}  // namespace weft::detail::rings
