// Runs a worker's rounds in a kernel that stays on the device, through a board that both sides reach.
#pragma once

#include <weft/ring/engine.hpp>
#include <weft/ring/resident_table.hpp>
#include <weft/runtime/host_visible.hpp>
#include <weft/runtime/launch_residence.hpp>

namespace weft::detail::rings {
/// For tests, to have resident kernels leave sooner or take another shape. With 0 the device decides.
WEFT_SHARED inline constinit std::atomic<int> forced_polls = 0, forced_group_size = 0;

class resident_engine final : public engine {
 public:
  resident_engine(const ring_program& what, std::size_t words, int actors, accelerator& target,
                  std::unique_ptr<seat> place)
      : engine(what, host_visible_array(device_access::handle_to(&target), words, sizeof(word))),
        target_(target),
        seat_(std::move(place)),
        parameters_(what.turn.source.parameters.begin(), what.turn.source.parameters.end()),
        uses_(what.turn.uses.begin(), what.turn.uses.end()),
        code_(ir::prune(
            resident_writer(what.turn.source.code, what.board_position(), what.turn.source.slots()).into.code())),
        program_(what.turn) {
    parameters_.push_back({ir::role::arg, &described<std::int32_t>::type, 1, what.turn.source.slots(), 1});
    uses_.emplace_back();
    program_.source.parameters = parameters_, program_.source.code = code_;
    program_.uses = uses_, program_.grouped = true, program_.serial = what.resident_serial;

    // A core that polls is lost to all else, so there the kernel leaves after about a millisecond. A GPU's stays for
    // about half a second, which is well inside the limit that a display sets.
    const device_facts& facts = target.facts();
    most_polls_ = forced_polls != 0 ? forced_polls.load() : facts.is_processor ? 1 << 16 : 1 << 17;
    const int threads = facts.is_processor ? 1 : std::min((actors + 31) / 32 * 32, 256);
    threads_ = static_cast<std::uint32_t>(forced_group_size != 0 ? forced_group_size.load() : threads);
  }

  /// The first run leaves at once. It ends all building and loading, which could wait for a resident kernel.
  void attach(const launch& arguments) override {
    arrays_.reset();
    bind(arguments);
    work_.what = &program_;
    work_.grid = work_.group = {threads_, 1, 1};
    work_.scalars.push_back(to_bits(most_polls_));
    work_.arrays.push_back(borrowed_array(nullptr, 0, 1));
    at(board::leave) = 1;
    target_.run(work_);
    driver& device = *target_.own_driver();
    arrays_.emplace(device, work_, board_.backing->on(device, contents::current), false);
    command_ = target_.command_for(work_, *arrays_);
    target_.wait();
  }

  void start(const round& next) override {
    posted_ = ++rounds_ << board::turn_bits | static_cast<word>(next.turns);
    at(board::command).store(posted_, std::memory_order_release);
    asked_ = monotonic_nanoseconds();
    if (asked_ - seated_ > longest_stay) at(board::leave) = 1;
  }

  bool has_finished() override {
    const bool has_left = at(board::left).load(std::memory_order_acquire) != 0;
    if (at(board::done).load(std::memory_order_acquire) == posted_) return true;
    const std::uint64_t now = monotonic_nanoseconds();
    if (has_left) {
      at(board::left) = 0;
      if (seat_->start(command_, at(board::leave))) seated_ = now, ++launches;
      else at(board::left) = 1;
    } else if (now - asked_ > between_questions) {
      asked_ = now;
      if (seat_->has_ended() && at(board::left) == 0) fail("a resident kernel on ", target_.name(), " was ended");
    }
    return false;
  }

  void rest() override {
    at(board::leave) = 1;
    seat_->wait();
  }

  void retire() override { seat_.reset(); }

 private:
  /// A busy kernel is renewed this often, so that whatever waits for the whole device does not wait for ever.
  static constexpr std::uint64_t longest_stay = 250'000'000;
  /// A kernel that the device has ended cannot say so on the board, and asking the driver takes microseconds.
  static constexpr std::uint64_t between_questions = 100'000;

  [[nodiscard]] std::atomic_ref<word> at(int place) const { return std::atomic_ref(words()[place]); }

  accelerator& target_;
  std::unique_ptr<seat> seat_;
  std::vector<ir::parameter> parameters_;
  std::vector<ir::array_use> uses_;
  ir::table code_;
  kernel_program program_;
  int most_polls_ = 0;
  std::uint32_t threads_ = 1;
  std::optional<launch_residence> arrays_;
  command command_;
  word rounds_ = 0, posted_ = 0;
  std::uint64_t seated_ = 0, asked_ = 0;
};
}  // namespace weft::detail::rings
