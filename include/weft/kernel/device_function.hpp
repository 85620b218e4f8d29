#pragma once

#include <weft/kernel/transcript.hpp>
#include <weft/query/options.hpp>
#include <weft/runtime/launch_plan.hpp>

namespace weft::detail::simt {
template <bool IsOfNumbers>
constexpr void require_function_signature() {
  static_assert(IsOfNumbers,
                "A device function's signature is of numbers, such as float(float, int); pass a record field by field, "
                "and leave arrays to the kernel.");
}

template <bool IsCallable>
constexpr void require_function_body() {
  static_assert(IsCallable,
                "A device function is a lambda that captures nothing and returns a number; give it an auto for each "
                "parameter of its signature, after a weft::thread if it needs one.");
}

template <name_text Name, class Signature, class Body>
class exported_function {
 public:
  static constexpr void check() { static_cast<void>(&require_function_signature<never<Signature>>); }
};

/// What `weft::device_function` gives.
template <name_text Name, element Result, element... Parameters, class Body>
class exported_function<Name, Result(Parameters...), Body> {
  static constexpr bool fails_with_thread = expr::fails_when_led_by<Body, thread, arg<Parameters>...>();
  static constexpr bool takes_thread =
      !fails_with_thread && requires(const Body body, thread t, arg<Parameters>... each) {
        requires expr::operand<decltype(body({t}, each...))>;
      };
  static constexpr expr::call_mistake with_values = expr::check_call<const Body, arg<Parameters>&...>();
  static constexpr bool takes_values =
      with_values == expr::call_mistake::none && requires(const Body body, arg<Parameters>... each) {
        requires !takes_thread && expr::operand<decltype(body(each...))>;
      };
  static constexpr bool is_callable = std::default_initializable<Body> && (takes_thread || takes_values);

  struct author : signature<arg<Parameters>...> {
    static constexpr void record(recording& state) {
      [[maybe_unused]] thread t(state);
      const auto call = [&](const auto&... each) {
        if constexpr (takes_thread) return Body{}(t, each...);
        else return Body{}(each...);
      };
      ir::unary(opcode::result, ir::cast(scalar_of<Result>, state.lower(std::apply(call, author::make(state)))));
      for (const ir::instruction& each : ir::prune(state.into.code()))
        if ((each.op >= opcode::thread_index && each.op <= opcode::grid_size) || each.op == opcode::shared ||
            each.op == opcode::return_ || ir::is_collective(each.op))
          state.note(mistake::not_a_function);
    }
  };

 public:
  /// Kernels and pipelines can call it too. The arguments and the result convert to the types of the signature.
  template <expr::operand... Arguments>
    requires(takes_values && sizeof...(Arguments) == sizeof...(Parameters))
  constexpr auto operator()(const Arguments&... arguments) const {
    return cast<Result>(Body{}(cast<Parameters>(arguments)...));
  }
  template <expr::operand... Arguments>
    requires(takes_thread && sizeof...(Arguments) == sizeof...(Parameters))
  constexpr auto operator()(thread t, const Arguments&... arguments) const {
    return cast<Result>(Body{}(t, cast<Parameters>(arguments)...));
  }

  [[nodiscard]] static constexpr std::string_view name() { return Name.view(); }

  /// A translation unit that defines it. It is unchecked, as it has no launch to report a fault to.
  [[nodiscard]] std::string source(dialect language) const { return exported_source(written(), language); }

  /// Reports any mistake.
  static constexpr bool check() {
    constexpr bool was_reported = fails_with_thread || with_values == expr::call_mistake::reported;
    if constexpr (is_callable) return written_by<author>::is_sound();
    else return static_cast<void>(&require_function_body<was_reported>), false;
  }

  static ir::written_kernel written() {
    if constexpr (check())
      return written_by<author>::template described<options<false, true>>(Name.view(), author::parameters);
    else return {};
  }
};
}  // namespace weft::detail::simt

namespace weft {
/// Gives a device function the name and the signature, such as `float(float, int)`, that it is exported with. One that
/// only kernels call needs neither: it is any constexpr function.
template <detail::simt::name_text Name, class Signature, class Body>
[[nodiscard]] constexpr auto device_function(Body /*body*/) {
  using function = detail::simt::exported_function<Name, Signature, Body>;
  function::check();
  return function{};
}
}  // namespace weft
