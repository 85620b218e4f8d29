#pragma once

#include <weft/ring/port.hpp>

#include <chrono>
#include <optional>
#include <span>

namespace weft {
namespace detail::rings {
template <class Rep, class Period>
std::uint64_t nanoseconds_in(std::chrono::duration<Rep, Period> timeout) {
  const double length = std::chrono::duration<double, std::nano>(timeout).count();
  return length >= 0x1p63 ? forever : length > 0 ? static_cast<std::uint64_t>(length) : 0;
}

struct port_closer {
  void operator()(port* own) const {
    if (!own->shared_hub()->is_inherited()) delete own;
  }
};

template <class Reply>
constexpr void require_replies() {
  static_assert(!std::is_void_v<Reply>,
                "This ring's actors send the host nothing; give the body a weft::outbox as its third parameter.");
}
}  // namespace detail::rings

/// A ring kernel that has been launched: actors that take a `Message`, and may send the host a `Reply`. Any thread may
/// call any function. After a fault in the body the ring has stopped, and those that send, receive, pause, resume or
/// stop throw it. Destroying a ring ends it as soon as the messages in hand are done, and loses those that wait.
template <detail::storable Message, class Reply = void>
  requires(std::is_void_v<Reply> || detail::storable<Reply>)
class ring {
  using reply = std::conditional_t<std::is_void_v<Reply>, Message, Reply>;

 public:
  /// It holds nothing, and throws when it is used, as one that has been moved from does.
  ring() = default;

  /// Puts a message in an actor's inbox, or applies the policy if that is full. False only if it was rejected. Throws
  /// if there is no such actor, or the ring has stopped.
  bool send(std::integral auto actor, const Message& message) {  // NOLINT(modernize-use-nodiscard)
    return send(actor, std::span(&message, 1)) != 0;
  }

  /// The same for a contiguous range of them, in order. Gives the number before the first that was rejected.
  std::size_t send(std::integral auto actor, const detail::rings::batch_of<Message> auto& messages) {
    return own().send(actor, detail::rings::parcel_of<Message>(messages));
  }

  /// The next reply. It is empty if none comes within `timeout`, or if the ring has stopped and none is left.
  template <class Rep = std::chrono::hours::rep, class Period = std::chrono::hours::period>
  [[nodiscard]] std::optional<reply> receive(std::chrono::duration<Rep, Period> timeout = std::chrono::hours::max()) {
    reply next{};
    return receive(std::span(&next, 1), timeout) != 0 ? std::optional(next) : std::nullopt;
  }

  /// Waits for one reply as above, and takes as many more as are there. Gives their number, and leaves the rest of
  /// `replies` unspecified.
  template <class Rep = std::chrono::hours::rep, class Period = std::chrono::hours::period>
  [[nodiscard]] std::size_t receive(std::span<reply> replies,
                                    std::chrono::duration<Rep, Period> timeout = std::chrono::hours::max()) {
    detail::rings::require_replies<Reply>();
    return own().receive(reinterpret_cast<char*>(replies.data()), replies.size(), sizeof(reply),
                         detail::rings::nanoseconds_in(timeout));
  }

  /// Has an actor get all that is published from now on, once however often this is called. Throws as `send` does.
  void subscribe(std::integral auto actor, const topic<Message>& source) { set_subscription(source, actor, true); }
  /// Undoes that. What is in the inbox stays there.
  void unsubscribe(std::integral auto actor, const topic<Message>& source) { set_subscription(source, actor, false); }

  /// Returns when no actor is handling a message. The ring's arrays can then be read and written, and its inboxes still
  /// fill.
  void pause() { own().pause(); }

  /// Goes on, with the arrays and each `param` as they are now. Throws if the ring has stopped.
  void resume() { own().resume(); }

  /// Refuses further messages, and returns when all that were sent, and all that those cause within the ring, have been
  /// handled. Replies that would wait for room are kept for `receive`.
  void stop() { own().stop(); }

  /// Its counts so far, and its queues now.
  [[nodiscard]] ring_statistics statistics() const { return own().statistics(); }

  /// The messages that wait in an actor's inbox. Throws if there is no such actor.
  [[nodiscard]] std::size_t depth(std::integral auto actor) const {
    return own().shared_hub()->checked_inbox(actor).size();
  }

  /// Those of the launch, with weft's choices filled in.
  [[nodiscard]] const ring_options& options() const { return own().settled().options; }

  /// Its device and its mode, and why, for people to read.
  [[nodiscard]] std::string explain() const { return own().explain(); }

 private:
  friend detail::rings::ring_access;

  [[nodiscard]] detail::rings::port& own() const {
    if (port_ == nullptr) [[unlikely]]
      detail::fail("this ring holds nothing: it was never launched, or has been moved from");
    return *port_;
  }

  void set_subscription(const topic<Message>& source, std::integral auto actor, bool is_subscribed);

  std::unique_ptr<detail::rings::port, detail::rings::port_closer> port_;
};

struct detail::rings::ring_access {
  template <class T>
  static const std::shared_ptr<subscribers>& subscribers_of(const topic<T>& source) {
    return source.subscribers_;
  }

  template <class Message, class Reply>
  static port& port_of(const ring<Message, Reply>& handle) {
    return handle.own();
  }

  template <class Ring, class... Arguments>
  static Ring make(Arguments&&... arguments) {
    Ring made;
    made.port_.reset(new port(std::forward<Arguments>(arguments)...));
    return made;
  }
};

template <detail::storable Message, class Reply>
  requires(std::is_void_v<Reply> || detail::storable<Reply>)
void ring<Message, Reply>::set_subscription(const topic<Message>& source, std::integral auto actor,
                                            bool is_subscribed) {
  if (is_subscribed) send(actor, std::span<const Message>());
  const auto& hub = own().shared_hub();
  detail::rings::ring_access::subscribers_of(source)->set({hub, &hub->checked_inbox(actor)}, is_subscribed);
}
}  // namespace weft
