// The object that users call an algorithm through.
#pragma once

#include <weft/algorithm/recipe.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// Each way to call it is an overload of `launch_for(Tag, Options, arguments...)`, which gives what `bound` does.
template <class Tag, class Options = options<false, false>>
class algorithm {
 public:
  algorithm() = default;
  constexpr explicit algorithm(placement place) : place_(place) {}

  /// Runs it and waits. Throws for arguments that do not suit each other, and then changes nothing.
  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    plan(std::forward<Arguments>(arguments)...).run();
  }

  /// Checks and binds the arguments without running.
  template <class... Arguments>
  [[nodiscard]] weft::plan<void> plan([[maybe_unused]] Arguments&&... arguments) const {
    if constexpr (requires { launch_for(Tag{}, Options{}, std::forward<Arguments>(arguments)...); })
      return plan_of(launch_for(Tag{}, Options{}, std::forward<Arguments>(arguments)...), place_);
    else return Tag::template explain<Arguments...>(), plan_of({}, place_);
  }

  /// The same algorithm, to run on `target` or not at all.
  [[nodiscard]] algorithm on(device target) const { return algorithm(placement(target)); }

  /// The same algorithm with `fast_math` or `unchecked`.
  template <bool FastMath, bool Unchecked>
  [[nodiscard]] constexpr auto with(options<FastMath, Unchecked> more) const {
    return algorithm<Tag, decltype(Options{} | more)>(place_);
  }

 private:
  placement place_;
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
