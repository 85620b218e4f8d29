#pragma once

#include <weft/core/record.hpp>
#include <weft/ring/hub.hpp>

#include <memory>
#include <span>

namespace weft {
namespace detail::rings {
struct subscriber {
  std::shared_ptr<hub> ring;
  mailbox* inbox;
};

/// A list is never changed, so a sender needs the lock only to take it.
class subscribers {
 public:
  using list = std::shared_ptr<const std::vector<subscriber>>;

  [[nodiscard]] list now() {
    const std::lock_guard lock(mutex_);
    return all_;
  }

  /// Also forgets the rings that have stopped.
  void set(const subscriber& one, bool is_subscribed) {
    const std::lock_guard lock(mutex_);
    auto next = std::make_shared<std::vector<subscriber>>();
    for (const subscriber& each : *all_)
      if (each.inbox != one.inbox && !each.ring->has_stopped) next->push_back(each);
    if (is_subscribed) next->push_back(one);
    all_ = std::move(next);
  }

 private:
  std::mutex mutex_;
  list all_ = std::make_shared<std::vector<subscriber>>();
};

/// Unlike a span, it cannot be made from braces, which are then always one message.
template <class Range, class T>
concept batch_of = std::convertible_to<const Range&, std::span<const T>>;

template <storable T>
parcel parcel_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size(), sizeof(T)};
}

struct ring_access;
}  // namespace detail::rings

/// Passes each message to every actor that has subscribed, in any ring. A copy names the same topic. A subscriber whose
/// ring has stopped is passed over.
template <detail::storable T>
class topic {
 public:
  topic() = default;
  topic(const topic&) = default;
  topic& operator=(const topic&) = default;

  /// Sends `message` to each subscriber, under the policy of its ring. False if one of them rejected it.
  bool publish(const T& message) const {  // NOLINT(modernize-use-nodiscard)
    return publish(std::span(&message, 1));
  }

  /// The same for a contiguous range of them, in order.
  bool publish(const detail::rings::batch_of<T> auto& messages) const {  // NOLINT(modernize-use-nodiscard)
    using namespace detail::rings;
    const parcel given = parcel_of<T>(messages);
    bool is_accepted = true;
    const subscribers::list all = subscribers_->now();
    for (const subscriber& each : *all) {
      const mailbox::receipt done = send_from_host(*each.ring, *each.inbox, given, [] {});
      is_accepted &= done.count == given.count || done.is_closed;
    }
    return is_accepted;
  }

 private:
  friend detail::rings::ring_access;

  std::shared_ptr<detail::rings::subscribers> subscribers_ = std::make_shared<detail::rings::subscribers>();
};
}  // namespace weft
