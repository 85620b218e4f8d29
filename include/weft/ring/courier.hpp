// Delivers what one worker's actors have sent, and keeps what must wait for room.
#pragma once

#include <weft/ring/cycles.hpp>
#include <weft/ring/topic.hpp>

#include <memory>
#include <span>
#include <vector>

namespace weft::detail::rings {
/// Where a body's sends can go. With neither a ring nor a topic, that is the host or its own ring.
struct outlet {
  std::size_t message_bytes = 0;
  std::shared_ptr<hub> ring = {};
  std::shared_ptr<subscribers> topic = {};
};

/// An actor with a backlog is blocked: it gets no turn until all of that has gone, in order.
class courier {
 public:
  courier(hub& ring, const district& area, std::span<const outlet> outlets)
      : ring_(ring), area_(area), outlets_(outlets), backlogs_(static_cast<std::size_t>(area.actors)) {}
  courier(const courier&) = delete;
  courier& operator=(const courier&) = delete;
  ~courier() { give_up(); }

  /// The messages that have been handled, and whose sends have all been delivered.
  std::atomic<std::uint64_t> finished = 0;

  [[nodiscard]] bool has_backlogs() const { return !blocked_.empty(); }
  [[nodiscard]] bool is_blocked(int actor) const { return has_backlogs() && backlogs_[index_of(actor)] != nullptr; }

  /// Takes the envelopes of a turn in which `actor` has handled some messages.
  WEFT_INLINE void route(int actor, std::size_t handled, const word* at, const word* end) {
    using board::envelope;
    while (at < end) {
      const outlet& way = outlets_[at[envelope::outlet]];
      const std::size_t stride = envelope::words + words_for(way.message_bytes);
      const word* const first = at;
      parcel run{reinterpret_cast<const char*>(first + envelope::words), 0, stride * sizeof(word)};
      do ++run.count, at += stride;
      while (at < end && std::memcmp(at, first, envelope::words * sizeof(word)) == 0);
      if (first[envelope::outlet] == board::to_host) deliver(actor, {&ring_.replies()}, run);
      else pass_on(actor, way, static_cast<int>(first[envelope::actor]), run);
    }
    if (is_blocked(actor)) backlogs_[index_of(actor)]->unfinished = handled;
    else finish(handled);
  }

  /// Tells whether anything went.
  WEFT_OUTLINE bool retry() {
    bool has_moved = false;
    std::erase_if(blocked_, [&](int actor) {
      backlog& own = *backlogs_[index_of(actor)];
      has_moved |= advance(actor, own);
      return own.next == own.items.size() && (finish(own.unfinished), backlogs_[index_of(actor)].reset(), true);
    });
    return has_moved;
  }

  /// Has the worker woken when any could go on.
  void ask_for_room() {
    for (const int actor : blocked_) backlogs_[index_of(actor)]->front().to.box->call_when_room(area_.work);
  }

  /// Throws for a deadlock.
  void look_for_cycles() {
    std::vector<waiting_actors::wait> waits;
    for (const int actor : blocked_) {
      backlog& own = *backlogs_[index_of(actor)];
      if (access_to(own.front().to) == access::spill) continue;
      own.is_listed = true;
      waits.push_back({&ring_.inbox(actor), own.front().to.box});
    }
    waiting_actors::list(waits);
  }

  /// After a failure, lets out what was sent to the host and to other rings.
  void salvage() {
    for (const std::unique_ptr<backlog>& own : backlogs_)
      for (std::size_t i = own ? own->next : 0; own && i < own->items.size(); ++i)
        if (const held& each = own->items[i]; !is_own_actor(each.to)) each.to.box->offer(each.rest, access::spill);
    give_up();
  }

 private:
  struct destination {
    mailbox* box;
    const std::shared_ptr<hub>* ring = nullptr;
    bool is_subscriber = false;
  };

  struct held {
    destination to;
    std::shared_ptr<hub> ring;  ///< keeps the mailbox alive
    std::vector<char> bytes;
    parcel rest;
  };

  struct backlog {
    std::vector<held> items;
    std::size_t next = 0, unfinished = 0;
    bool is_listed = false;

    held& front() { return items[next]; }
  };

  [[nodiscard]] std::size_t index_of(int actor) const { return static_cast<std::size_t>(actor - area_.first); }

  [[nodiscard]] bool is_own_actor(const destination& to) const {
    return to.box->whose().ring == &ring_.name && to.box->whose().actor >= 0;
  }

  [[nodiscard]] access access_to(const destination& to) const {
    return is_own_actor(to) ? access::inside : ring_.is_draining ? access::spill : access::outside;
  }

  void finish(std::size_t handled) {
    finished.store(finished.load(std::memory_order_relaxed) + handled, std::memory_order_release);
  }

  WEFT_OUTLINE void pass_on(int actor, const outlet& way, int target, parcel run) {
    if (way.topic == nullptr) {
      hub& other = way.ring != nullptr ? *way.ring : ring_;
      mailbox& inbox = other.checked_inbox(target, "actor ", actor, " of ", ring_.name, " sent a message, but ");
      return deliver(actor, {&inbox, &way.ring}, run);
    }
    const subscribers::list all = way.topic->now();
    for (const subscriber& each : *all) deliver(actor, {each.inbox, &each.ring, true}, run);
  }

  WEFT_INLINE void deliver(int actor, const destination& to, parcel run) {
    if (!is_blocked(actor)) run = offer(actor, to, run);
    if (run.count != 0) [[unlikely]]
      hold(actor, to, run);
  }

  /// Gives those that must wait.
  WEFT_INLINE parcel offer(int actor, const destination& to, parcel run) {
    const mailbox::receipt done = to.box->offer(run, access_to(to));
    if (done.is_closed && !to.is_subscriber) [[unlikely]]
      fail("actor ", actor, " of ", ring_.name, " sent a message, but the ring ", *to.box->whose().ring,
           " has stopped");
    return run.after(done.is_closed ? run.count : done.count);
  }

  WEFT_OUTLINE void hold(int actor, const destination& to, parcel run) {
    held item{{to.box, nullptr, to.is_subscriber},
              to.ring != nullptr ? *to.ring : nullptr,
              {run.data, run.after(run.count - 1).data + to.box->message_bytes()},
              run};
    item.rest.data = item.bytes.data();
    std::unique_ptr<backlog>& own = backlogs_[index_of(actor)];
    if (own == nullptr) own = std::make_unique<backlog>(), blocked_.push_back(actor);
    own->items.push_back(std::move(item));
  }

  bool advance(int actor, backlog& own) {
    for (bool has_moved = false;; has_moved = true, ++own.next) {
      if (own.next == own.items.size()) return has_moved;
      held& item = own.front();
      const access how = access_to(item.to);
      if (how != access::spill && item.to.box->is_full(how) && (how == access::inside || !item.to.box->is_closed()))
        return has_moved;
      if (std::exchange(own.is_listed, false)) waiting_actors::strike(ring_.inbox(actor));
      const std::size_t before = item.rest.count;
      item.rest = offer(actor, item.to, item.rest);
      if (item.rest.count != 0) return has_moved || item.rest.count != before;
    }
  }

  void give_up() {
    for (std::size_t i = 0; i < backlogs_.size(); ++i) {
      if (backlogs_[i] && backlogs_[i]->is_listed)
        waiting_actors::strike(ring_.inbox(area_.first + static_cast<int>(i)));
      backlogs_[i].reset();
    }
    blocked_.clear();
  }

  hub& ring_;
  const district& area_;
  std::span<const outlet> outlets_;
  std::vector<std::unique_ptr<backlog>> backlogs_;
  std::vector<int> blocked_;
};
}  // namespace weft::detail::rings
