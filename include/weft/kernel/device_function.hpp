#pragma once

#include <weft/kernel/transcript.hpp>
#include <weft/query/options.hpp>
#include <weft/runtime/launch_plan.hpp>

namespace weft::detail::simt {
template <name_text Name, class Signature, class Body>
class exported_function;

/// What `weft::device_function` gives.
template <name_text Name, element Result, element... Parameters, class Body>
class exported_function<Name, Result(Parameters...), Body> {
  static constexpr bool takes_thread = std::invocable<const Body&, thread, arg<Parameters>...>;
  static constexpr bool is_callable =
      std::default_initializable<Body> && (takes_thread || std::invocable<const Body&, arg<Parameters>...>);
  static_assert(is_callable,
                "A device function is a lambda that captures nothing, and takes an auto for each parameter of its "
                "signature, after a weft::thread if it needs one.");

  struct author : signature<arg<Parameters>...> {
    static constexpr void record(recording& state) {
      const auto call = [&](const auto&... each) {
        if constexpr (!is_callable) return Result{};
        else if constexpr (takes_thread) return Body{}(thread(state), each...);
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
  /// Calls the lambda, so that kernels and pipelines can use the same function.
  template <class... Arguments>
  constexpr auto operator()(const Arguments&... arguments) const {
    return Body{}(arguments...);
  }

  [[nodiscard]] static constexpr std::string_view name() { return Name.view(); }

  /// A translation unit that defines it. It is unchecked, as it has no launch to report a fault to.
  [[nodiscard]] std::string source(dialect language) const { return exported_source(written(), language); }

  /// For the export of several kernels and functions to one file.
  static ir::written_kernel written() {
    if constexpr (written_by<author>::is_sound())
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
  return detail::simt::exported_function<Name, Signature, Body>{};
}
}  // namespace weft
