// Checks a ring's options, and settles what they leave to weft.
#pragma once

#include <weft/ring/dispatcher.hpp>
#include <weft/ring/resident_engine.hpp>

namespace weft::detail::rings {
class setting {
 public:
  /// A message takes longer to reach any other device than the CPU takes to answer it, so that is the automatic choice.
  setting(const ring_program& what, const ring_options& given, placement place, std::span<const outlet> outlets)
      : options(given), what_(what) {
    accelerator* const named = place.target_accelerator();
    target = named == nullptr || named == &automatic ? nullptr : named->members()[0];
    if (options.reply_capacity == 0) options.reply_capacity = options.capacity;
    if (given.most_sends == 0)
      options.most_sends = what.body.sends_in_loop ? std::max(usual_sends, what.body.sends) : what.body.sends;
    for (const outlet& each : outlets)
      limits.reserve = std::max(limits.reserve, board::envelope::words + words_for(each.message_bytes));

    check("actors", options.actors, 1, INT32_MAX);
    check("capacity", options.capacity, 1, lock_free_queue::largest_capacity);
    check("reply_capacity", options.reply_capacity, 1, lock_free_queue::largest_capacity);
    check("workers", options.workers, 0, 4096);
    check("most_sends", options.most_sends, 0, board::most_sent_words / limits.reserve);
    check("policy", static_cast<int>(options.policy), 0, static_cast<int>(when_full::drop_newest));
    check("mode", static_cast<int>(options.mode), 0, static_cast<int>(ring_mode::event_driven));
    choose_mode();
    set_limits();
  }

  ring_options options;
  accelerator* target = nullptr;  ///< null for the CPU
  round_limits limits;
  std::string reason;  ///< for the mode

  [[nodiscard]] const body_shape& body() const { return what_.body; }
  [[nodiscard]] bool is_persistent() const { return options.mode == ring_mode::persistent; }
  [[nodiscard]] bool is_resident() const { return is_persistent() && target != nullptr; }

  /// Whether a thread that waits for a reply may run the body, which must then not keep it long.
  [[nodiscard]] bool lends_callers() const { return is_persistent() && target == nullptr && !what_.body.may_linger; }

  /// Once for each worker.
  std::unique_ptr<engine> engine_for(const district& area) {
    const std::size_t words = board::outbound + limits.sent_words;
    if (target == nullptr) return std::make_unique<cpu_engine>(what_, words, !is_persistent());
    if (!is_persistent()) return std::make_unique<launching_engine>(what_, words, *target);
    std::unique_ptr<seat> place = std::move(seats_.back());
    seats_.pop_back();
    return std::make_unique<resident_engine>(what_, words, area.actors, *target, std::move(place));
  }

 private:
  static constexpr int usual_sends = 256;

  void check(const char* option, std::integral auto value, int least, std::integral auto most) const {
    if (std::cmp_less(value, least) || std::cmp_greater(value, most))
      fail("the option `", option, "` of the ring ", what_.turn.source.name, " is ", value, ", and must be from ",
           least, " to ", most);
  }

  void choose_mode() {
    // The other half of the CPU is for those that send and receive.
    const int usual = target != nullptr ? 1 : std::max(static_cast<int>(cpu::thread_pool::instance().size()) / 2, 1);
    options.workers = std::min(options.workers != 0 ? options.workers : usual, options.actors);
    const std::string lack = options.mode == ring_mode::event_driven || target == nullptr ? "" : take_seats();
    if (!lack.empty() && options.mode == ring_mode::persistent)
      fail("the ring ", what_.turn.source.name, " cannot be persistent, as ", lack);
    reason = options.mode != ring_mode::automatic ? "as asked" : lack.empty() ? "as the device allows" : "as " + lack;
    if (options.mode == ring_mode::automatic)
      options.mode = lack.empty() ? ring_mode::persistent : ring_mode::event_driven;
    if (!is_persistent()) options.workers = 1;
  }

  /// Why there are none; empty if there are. Unless the mode was asked for, fewer than the workers will do.
  std::string take_seats() {
    if (!target->facts().capabilities.persistent_rings)
      return concat(target->name(), " (", target->facts().description, ") cannot talk to the host while a kernel runs");
    while (std::cmp_less(seats_.size(), options.workers)) {
      std::unique_ptr<seat> place = target->own_driver()->take_seat();
      if (place == nullptr) break;
      seats_.push_back(std::move(place));
    }
    if (seats_.empty() || (options.mode == ring_mode::persistent && std::cmp_less(seats_.size(), options.workers)))
      return concat(target->name(), " has room for ", seats_.size(), " more resident groups, not ", options.workers,
                    ", if a compute unit is to stay free");
    options.workers = static_cast<int>(seats_.size());
    return {};
  }

  void set_limits() {
    limits.reserve *= what_.body.sends != 0 ? static_cast<std::size_t>(options.most_sends) : 0;
    // Where a message may send many, a round still has room for some hundreds, up to 16 MiB.
    limits.sent_words =
        std::max(std::clamp<std::size_t>(256 * limits.reserve, board::least_sent_words, 1 << 22), limits.reserve);
    // The CPU's rounds cost nothing to start, so they stay in its first cache, and are soon over.
    const bool is_local = target == nullptr && is_persistent();
    limits.turns = is_local ? 16 : board::most_turns;
    limits.depth = is_local ? 512 : what_.body.may_linger ? 256 : 4096;
    // Such a device counts a thread's iterations over all its messages.
    if (target != nullptr && target->facts().capabilities.longest_loop != SIZE_MAX)
      limits.depth = what_.body.may_linger ? 1 : 256;
    limits.depth = std::min(limits.depth, options.capacity);
  }

  const ring_program& what_;
  std::vector<std::unique_ptr<seat>> seats_;
};
}  // namespace weft::detail::rings
