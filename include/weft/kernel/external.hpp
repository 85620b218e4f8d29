#pragma once

#include <weft/ir/launch.hpp>

#include <string_view>
#include <utility>

namespace weft {
template <class Signature>
class external;

/// A function that is written outside weft, once for each back end. Declare it `constexpr` at namespace scope, and
/// call it with `t.call(function, arguments...)`.
template <class Result, element... Arguments>
  requires(element<Result> || std::is_void_v<Result>) && (sizeof...(Arguments) <= detail::ir::most_call_arguments)
class external<Result(Arguments...)> : detail::ir::external_function {
 public:
  /// What it is made from.
  struct definition {
    /// What the sources call it.
    std::string_view name;
    /// Called once for each thread, from any of the CPU's threads. What it throws, the launch throws.
    Result (&cpu)(Arguments...);
    /// Each is pasted before the kernel. A launch on a device whose source is empty throws.
    std::string_view cuda = {}, opencl = {}, vulkan = {}, metal = {};
    /// Whether it only computes its result, so that a call may be dropped if nothing uses that.
    bool pure = false;
  };

  constexpr explicit external(const definition& given)
      : external_function{given.name, given.cuda,  given.opencl, sizeof...(Arguments),
                          given.pure, call_on_cpu, given.vulkan, given.metal},
        cpu_(&given.cpu) {
    [[maybe_unused]] unsigned position = 0;
    ((bools |= (detail::scalar_of<Arguments> == detail::scalar::boolean ? 1U : 0U) << position++), ...);
  }

 private:
  friend class thread;

  static detail::bits call_on_cpu(const external_function& self, [[maybe_unused]] const detail::bits* arguments) {
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) -> detail::bits {
      const auto function = static_cast<const external&>(self).cpu_;
      if constexpr (std::is_void_v<Result>) return function(detail::from_bits<Arguments>(arguments[Is])...), 0;
      else return detail::to_bits(function(detail::from_bits<Arguments>(arguments[Is])...));
    }(std::index_sequence_for<Arguments...>{});
  }

  Result (*cpu_)(Arguments...);
};
}  // namespace weft
