#pragma once

#include <weft/cpu/scalar.hpp>
#include <weft/kernel/kernel.hpp>
#include <weft/ring/body.hpp>
#include <weft/ring/exits.hpp>

namespace weft::detail::rings {
template <class Body>
constexpr bool is_ring_kernel() {
  if constexpr (!simt::captures_nothing<Body>()) {
    return false;
  } else {
    static_assert(author_of<Body>::valid,
                  "A ring kernel is a lambda that returns nothing, and takes a weft::actor, a weft::message, a "
                  "weft::outbox if it replies, and then only weft::in, out, inout, arg, ring_link and publisher "
                  "parameters, none of them auto.");
    if constexpr (author_of<Body>::valid) return simt::written_by<author_of<Body>>::is_sound();
    else return false;
  }
}

template <bool IsCounted, bool Leads>
constexpr void require_launch_arguments() {
  static_assert(IsCounted,
                "A ring kernel is launched with its options, and then one argument for each parameter after the "
                "message and the outbox.");
  static_assert(Leads, "A ring_link<T> is given a ring whose messages are T, and a publisher<T> a weft::topic<T>.");
}

/// Reports the first argument that does not suit.
template <class... Parameters, class... Given>
constexpr bool suit(std::tuple<Parameters...>* /*parameters*/, std::tuple<Given...>* /*given*/) {
  if constexpr (sizeof...(Parameters) != sizeof...(Given)) {
    return require_launch_arguments<never<Given...>, true>(), false;
  } else {
    constexpr auto leads = []<class Traits, class Argument>() {
      if constexpr (requires { Traits::template leads<Argument>; }) return Traits::template leads<Argument>;
      else return true;
    };
    if constexpr (!(leads.template operator()<parameter_of_body<Parameters>, Given>() && ...))
      return require_launch_arguments<true, never<Given...>>(), false;
    else
      return simt::suit(
          static_cast<std::tuple<typename parameter_of_body<Parameters>::in_table...>*>(nullptr),
          static_cast<std::tuple<std::conditional_t<simt::parameter<Parameters>, Given, int>...>*>(nullptr));
  }
}

/// Checks the arguments as those of a kernel that has only the body's parameters.
WEFT_OUTLINE inline launch bind_to_body(const ring_program& what, std::span<const given_argument> given) {
  kernel_program body = what.turn;
  body.source.parameters = body.source.parameters.first(what.board_position());
  launch work = binder(body, {1, 1, 1}, {}, given).work;
  work.what = &what.turn;
  return work;
}

inline namespace WEFT_BUILD {
/// Makes a `ring_program`: this is where templates end.
template <simt::name_text Name, class Body, class Options>
class program_of {
  using writer = author_of<Body>;
  using recorded = simt::written_by<writer>;
  using code = ir::frozen<contained<typename recorded::template code<Options::unchecked>, writer::board_position>>;

  static constexpr auto uses = [] {
    std::array<ir::array_use, writer::parameters.size()> all{};
    ir::find_array_uses(code::view, writer::parameters, all.data());
    return all;
  }();
  static constexpr ir::written_kernel source = [] {
    ir::written_kernel whole = recorded::template described<Options>(Name.view(), writer::parameters);
    whole.code = code::view;
    return whole;
  }();
  static inline constinit std::atomic<std::uint64_t> serial = 0, resident_serial = 0;
  static constexpr ring_program program{{source, uses, false, 0, cpu::run_scalar<code>, &serial},
                                        shape_of(recorded::view),
                                        writer::message_bytes,
                                        writer::reply_bytes,
                                        &resident_serial};
  static inline const enrolment enrolled{program.turn, false};

 public:
  static const ring_program& get() {
    static_cast<void>(&enrolled);  // a member that is never named is never made
    return program;
  }
};

/// What `weft::ring_kernel` gives.
template <simt::name_text Name, class Body, class Options>
class defined_ring_kernel {
  using writer = author_of<Body>;
  static constexpr bool is_sound = is_ring_kernel<Body>();

 public:
  /// The type of what `launch` gives.
  using ring_type = typename writer::ring_type;

  constexpr explicit defined_ring_kernel(placement place = {}) : place_(place) { static_cast<void>(is_sound); }

  [[nodiscard]] static constexpr std::string_view name() { return Name.view(); }

  /// The same ring kernel, to run on `target` or not at all.
  [[nodiscard]] defined_ring_kernel on(device target) const { return defined_ring_kernel(placement(target)); }

  /// The same ring kernel with `fast_math` or `unchecked`.
  template <bool FastMath, bool Unchecked>
  [[nodiscard]] constexpr auto with(options<FastMath, Unchecked> more) const {
    return defined_ring_kernel<Name, Body, decltype(Options{} | more)>(place_);
  }

  /// Starts the actors. Throws for bad options or arguments, and for a mode or a feature that the device lacks.
  template <class... Arguments>
  [[nodiscard]] ring_type launch([[maybe_unused]] const ring_options& settings,
                                 [[maybe_unused]] Arguments&&... arguments) const {
    if constexpr (is_sound) {
      constexpr typename writer::given* parameters = nullptr;
      if constexpr (rings::suit(parameters, static_cast<std::tuple<Arguments...>*>(nullptr)))
        return start(parameters, settings, std::forward<Arguments>(arguments)...);
    }
    return {};
  }

 private:
  template <class... Parameters, class... Arguments>
  ring_type start(std::tuple<Parameters...>* /*parameters*/, const ring_options& settings,
                  Arguments&&... arguments) const {
    const ring_program& what = program_of<Name, Body, Options>::get();
    std::vector<outlet> outlets(board::first_parameter + sizeof...(Parameters));
    outlets[board::to_host].message_bytes = what.reply_bytes;
    outlets[board::to_actors].message_bytes = what.message_bytes;
    [[maybe_unused]] std::size_t next = board::first_parameter;
    const std::array<given_argument, sizeof...(Parameters)> given{
        parameter_of_body<Parameters>::take(std::forward<Arguments>(arguments), outlets[next++])...};
    detail::launch bound = bind_to_body(what, given);
    return ring_access::make<ring_type>(what, settings, place_, std::move(bound), std::move(outlets));
  }

  placement place_;
};
}  // namespace WEFT_BUILD
}  // namespace weft::detail::rings

namespace weft::inline WEFT_BUILD {
/// A ring kernel: `body` says what an actor does with one message. Like a kernel's it runs once, during compilation.
/// The result's `launch` starts the actors, and gives a `ring`.
template <detail::simt::name_text Name, class Body, bool FastMath = false, bool Unchecked = false>
[[nodiscard]] constexpr auto ring_kernel(Body /*body*/, detail::options<FastMath, Unchecked> /*always*/ = {}) {
  return detail::rings::defined_ring_kernel<Name, Body, detail::options<FastMath, Unchecked>>();
}
}  // namespace weft::inline WEFT_BUILD
