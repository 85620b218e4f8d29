// Finds actors that wait for each other, in one ring or across several.
#pragma once

#include <weft/core/error.hpp>
#include <weft/ring/mailbox.hpp>

#include <span>

namespace weft::detail::rings {
/// An actor stands for its inbox. While it is listed it takes nothing from that and sends nothing, so a cycle of
/// listed actors whose inboxes are full can never end.
class WEFT_SHARED waiting_actors {
 public:
  struct wait {
    mailbox *actor, *awaited;
  };

  /// Lists some of one ring's actors, and throws if that ring has an actor in a cycle that they lead to.
  static void list(std::span<const wait> waits) {
    const std::lock_guard lock(mutex);
    for (const wait& each : waits) each.actor->waits_for = each.awaited;
    const std::uint64_t earlier = last_walk;
    for (const wait& each : waits) {
      mailbox* at = each.actor;
      for (++last_walk; at->last_walk <= earlier && is_stuck(*at); at = at->waits_for) at->last_walk = last_walk;
      if (at->last_walk == last_walk) report(*at, each.actor->whose().ring);
    }
  }

  /// Comes before the actor tries again.
  static void strike(mailbox& actor) {
    const std::lock_guard lock(mutex);
    actor.waits_for = nullptr;
  }

 private:
  static bool is_stuck(const mailbox& actor) {
    const mailbox* const awaited = actor.waits_for;
    return awaited != nullptr &&
           awaited->is_full(awaited->whose().ring == actor.whose().ring ? access::inside : access::outside);
  }

  static void report(const mailbox& start, const std::string* ring) {
    constexpr std::size_t most_named = 8;
    std::string names;
    std::size_t length = 0;
    bool is_in_ring = false;
    for (const mailbox* at = &start; length == 0 || at != &start; at = at->waits_for, ++length) {
      is_in_ring |= at->whose().ring == ring;
      if (length < most_named)
        names += concat(length == 0 ? "" : ", ", "actor ", at->whose().actor, " of ", *at->whose().ring);
    }
    if (!is_in_ring) return;
    fail("deadlock in the ring ", *ring,
         ": in a cycle, each of these waits for room in the full inbox of the next: ", names,
         length > most_named ? concat(" and ", length - most_named, " more") : "",
         "; raise the capacity, or choose a policy that drops");
  }

  static inline constinit std::mutex mutex;
  static inline constinit std::uint64_t last_walk = 0;
};
}  // namespace weft::detail::rings
