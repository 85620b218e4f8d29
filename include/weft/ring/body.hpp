// What a ring kernel's lambda takes, and how it is recorded.
#pragma once

#include <weft/kernel/arguments.hpp>
#include <weft/kernel/transcript.hpp>
#include <weft/ring/actor.hpp>
#include <weft/ring/ring.hpp>

namespace weft::detail::rings {
/// How a parameter after the outbox is made, and what its argument becomes. One that leads out of the ring is an
/// `arg<int>` to the table, so that positions are the same in both.
template <class Parameter>
struct parameter_of_body {
  static constexpr bool valid = false;
};

template <simt::parameter Parameter>
  requires(simt::parameter_traits<Parameter>::description.kind != ir::role::shared)
struct parameter_of_body<Parameter> {
  static constexpr bool valid = true;
  using in_table = Parameter;

  static constexpr Parameter make(const turn_recorder& turn, unsigned position, unsigned slot) {
    return simt::parameter_traits<Parameter>::make(turn.state, position, slot);
  }

  template <class Given>
  static given_argument take(Given&& given, outlet& /*way*/) {
    return simt::argument_traits<Given>::of(std::forward<Given>(given));
  }
};

template <class Given, class T>
inline constexpr bool is_ring_of = false;
template <class T, class Reply>
inline constexpr bool is_ring_of<ring<T, Reply>, T> = true;

template <class T>
struct parameter_of_body<ring_link<T>> {
  static constexpr bool valid = true;
  using in_table = arg<int>;

  template <class Given>
  static constexpr bool leads = is_ring_of<std::remove_cvref_t<Given>, T>;

  static constexpr ring_link<T> make(const turn_recorder& turn, unsigned position, unsigned slot) {
    return {turn, board::first_parameter + position, turn.state.into.leaf(opcode::given, scalar::i32, slot)};
  }

  static given_argument take(const auto& other, outlet& way) {
    way = {sizeof(T), ring_access::port_of(other).shared_hub()};
    return simt::argument_traits<const int&>::of(way.ring->actors);
  }
};

template <class T>
struct parameter_of_body<publisher<T>> {
  static constexpr bool valid = true;
  using in_table = arg<int>;

  template <class Given>
  static constexpr bool leads = std::same_as<std::remove_cvref_t<Given>, topic<T>>;

  static constexpr publisher<T> make(const turn_recorder& turn, unsigned position, unsigned /*slot*/) {
    return {turn, board::first_parameter + position};
  }

  static given_argument take(const topic<T>& target, outlet& way) {
    static constexpr int unused = 0;
    way = {sizeof(T), nullptr, ring_access::subscribers_of(target)};
    return simt::argument_traits<const int&>::of(unused);
  }
};

/// A ring kernel's lambda, as the author of a transcript. `Reply` is void if it has no outbox.
template <class Body, class Message, class Reply, class... Parameters>
struct author {
  static constexpr bool valid = true;
  using ring_type = ring<Message, Reply>;
  using given = std::tuple<Parameters...>;
  static constexpr unsigned board_position = sizeof...(Parameters);
  static constexpr std::size_t message_bytes = sizeof(Message);
  static constexpr std::size_t reply_bytes =
      std::is_void_v<Reply> ? 0 : sizeof(std::conditional_t<std::is_void_v<Reply>, char, Reply>);
  static constexpr auto parameters =
      simt::signature<typename parameter_of_body<Parameters>::in_table..., inout<word>, arg<int>, arg<int>>::parameters;

  static constexpr void record(simt::recording& state) {
    const turn_recorder turn(state, described<Message>::type, board_position, parameters[board_position].slot);
    const ir::id start = state.into.size();
    simt::leaves_of<Message> leaves;
    turn.read_message(leaves.data());
    actor self(turn);
    auto received = simt::assembled<simt::values, Message>(state, leaves);
    auto made = [&]<unsigned... Is>(std::integer_sequence<unsigned, Is...>) {
      return given{parameter_of_body<Parameters>::make(turn, Is, parameters[Is].slot)...};
    }(std::make_integer_sequence<unsigned, board_position>{});
    if constexpr (std::is_void_v<Reply>) {
      std::apply([&](auto&... each) { Body{}(self, received, each...); }, made);
    } else {
      outbox<Reply> out(turn, board::to_host);
      std::apply([&](auto&... each) { Body{}(self, received, out, each...); }, made);
    }
    if (!simt::has_effect(state.into.code(), start)) state.note(simt::mistake::no_effect);
    turn.end();
  }
};

template <class Body, class... Parameters>
struct author_taking {
  static constexpr bool valid = false;
  using ring_type = ring<int, int>;
};

template <class Body, class Message, class... Parameters>
  requires(parameter_of_body<Parameters>::valid && ...)
struct author_taking<Body, actor, simt::weft_object<simt::values, Message>, Parameters...>
    : author<Body, Message, void, Parameters...> {};

template <class Body, class Message, class Reply, class... Parameters>
  requires(parameter_of_body<Parameters>::valid && ...)
struct author_taking<Body, actor, simt::weft_object<simt::values, Message>, outbox<Reply>, Parameters...>
    : author<Body, Message, Reply, Parameters...> {};

template <class Body, class Call = void>
struct author_of : author_taking<Body> {};

template <class Body>
  requires requires { &Body::operator(); }
struct author_of<Body> : author_of<Body, decltype(&Body::operator())> {};

template <class Body, class... Parameters>
struct author_of<Body, void (Body::*)(Parameters...) const> : author_taking<Body, std::remove_cvref_t<Parameters>...> {
};
}  // namespace weft::detail::rings
