// What the body of a ring kernel is given.
#pragma once

#include <weft/ring/turn.hpp>

namespace weft::detail::rings {
template <bool IsInteger>
constexpr void require_actor_number() {
  static_assert(IsInteger,
                "An actor is named by an integer; write send(actor, message), with weft::cast<int> if need be.");
}

template <bool Fits>
constexpr void require_message() {
  static_assert(Fits,
                "What is sent is a number for a number, and a record for one of its own type; write "
                "weft::make<record>(fields...).");
}

/// As an `int`. A number that does not fit one stays out of every ring's range.
template <class Number>
constexpr ir::value actor_named(simt::recording& state, [[maybe_unused]] const Number& number) {
  if constexpr (!expr::operand<Number> || !std::integral<simt::plain_of<Number>>) {
    return expr::refuse(&state, require_actor_number<never<Number>>), state.into.constant(0);
  } else {
    const ir::value given = ir::narrowest(ir::stored(state.lower(number)));
    if (holds(scalar::i32, given.type)) return ir::convert(scalar::i32, given);
    const ir::value limited = ir::lesser(given, INT32_MAX);
    return ir::convert(scalar::i32, is_signed(given.type) ? ir::greater(limited, INT32_MIN) : limited);
  }
}

/// One of the ways out of a body, for messages of type `T`.
template <storable T>
class sender {
 public:
  using value_type = T;

  /// Made by `weft::ring_kernel`.
  constexpr sender(const turn_recorder& turn, word outlet) : turn_(&turn), outlet_(outlet) {}

 protected:
  [[nodiscard]] constexpr simt::recording& state() const { return turn_->state; }

  template <class Value>
  constexpr void post([[maybe_unused]] ir::value target, [[maybe_unused]] const Value& value) const {
    if constexpr (!simt::gives<Value, T>) expr::refuse(&state(), require_message<never<Value>>);
    else turn_->send(outlet_, target, described<T>::type, simt::flattened<T>(state(), value).data());
  }

 private:
  const turn_recorder* turn_;
  word outlet_;
};
}  // namespace weft::detail::rings

namespace weft {
/// The first parameter of a ring kernel. It has a thread's variables, control flow, arrays, tables and calls, but no
/// grid and no group. `return_` ends the handling of this message.
class actor : thread {
 public:
  detail::expr::value<int> id;     ///< from 0
  detail::expr::value<int> count;  ///< of the ring's actors

  /// Made by `weft::ring_kernel`.
  constexpr explicit actor(const detail::rings::turn_recorder& turn)
      : thread(turn.state), id(turn.state, turn.actor()), count(turn.state, turn.actors), turn_(&turn) {}

  using thread::array, thread::call, thread::clock, thread::fence, thread::sleep, thread::table;
  using thread::break_, thread::continue_, thread::for_, thread::if_, thread::return_, thread::var, thread::while_;

  /// Sends a message to an actor of this ring, which may be this one. A number converts as in an assignment.
  template <class Number, class Value>
  constexpr void send(const Number& to, [[maybe_unused]] const Value& value) const {
    using namespace detail;
    using type = simt::plain_of<Value>;
    const ir::value target = rings::actor_named(*state_, to);
    const element_type& wanted = turn_->message_type;
    if constexpr (element<type>) {
      const ir::value number = ir::cast(wanted.number, state_->lower(value));
      if (wanted.is_scalar()) return turn_->send(rings::board::to_actors, target, wanted, &number);
    } else if constexpr (storable<type>) {
      if (wanted == described<type>::type)
        return turn_->send(rings::board::to_actors, target, wanted, simt::flattened<type>(*state_, value).data());
    }
    state_->note(simt::mistake::wrong_message);
  }

 private:
  const detail::rings::turn_recorder* turn_;
};

/// The second parameter: the number or the record that is being handled.
template <detail::storable T>
using message = arg<T>;

/// The third parameter, if the actors reply to the host. It takes no argument.
template <detail::storable T>
struct outbox : detail::rings::sender<T> {
  using detail::rings::sender<T>::sender;

  /// Sends a reply, for the ring's `receive`.
  constexpr void send(const auto& value) const { this->post(this->state().into.constant(0), value); }
};

/// A parameter that leads to the actors of another ring, and is given that ring.
template <detail::storable T>
struct ring_link : detail::rings::sender<T> {
  detail::expr::value<int> count;  ///< of that ring's actors

  /// Made by `weft::ring_kernel`.
  constexpr ring_link(const detail::rings::turn_recorder& turn, detail::rings::word outlet, detail::ir::value actors)
      : detail::rings::sender<T>(turn, outlet), count(turn.state, actors) {}

  /// Sends a message to one of them.
  constexpr void send(const auto& to, const auto& value) const {
    this->post(detail::rings::actor_named(this->state(), to), value);
  }
};

/// A parameter that is given a `topic`.
template <detail::storable T>
struct publisher : detail::rings::sender<T> {
  using detail::rings::sender<T>::sender;

  /// Sends a message to each of its subscribers.
  constexpr void publish(const auto& value) const { this->post(this->state().into.constant(0), value); }
};
}  // namespace weft
