#pragma once

#include <weft/kernel/listed_kernel.hpp>
#include <weft/kernel/transcript.hpp>

#include <algorithm>
#include <string>

namespace weft {
/// Holds any kernel whose parameters after the thread are these, such as `any_kernel<in<float>, out<float>>`. It has
/// the members of `listed_kernel`, but checks arguments during compilation. One that holds nothing throws when it is
/// used.
template <detail::simt::parameter... Parameters>
class any_kernel {
  template <class... Arguments>
  static constexpr bool suits = detail::simt::suit(static_cast<std::tuple<Parameters...>*>(nullptr),
                                                   static_cast<std::tuple<Arguments...>*>(nullptr));

 public:
  constexpr any_kernel() = default;

  /// Throws if the kernel has other parameters.
  explicit any_kernel(listed_kernel kernel) : held_(kernel) {
    const auto given = detail::kernel_access::program_of(kernel).source.parameters;
    const auto& wanted = detail::simt::signature<Parameters...>::parameters;
    const auto same = [](const auto& a, const auto& b) {
      return a.kind == b.kind && a.dimensions == b.dimensions && *a.type == *b.type;
    };
    if (!std::equal(given.begin(), given.end(), wanted.begin(), wanted.end(), same))
      detail::fail("the kernel ", kernel.signature(), " does not have the parameters ",
                   detail::signature_of({"", wanted, {}, {}, {}}));
  }

  /// For a kernel that is known to have these parameters.
  constexpr any_kernel(detail::kernel_access /*key*/, listed_kernel kernel) : held_(kernel) {}

  /// Whether it holds a kernel.
  constexpr explicit operator bool() const { return detail::kernel_access::is_set(held_); }
  constexpr operator listed_kernel() const { return held_; }  // NOLINT(google-explicit-constructor)

  [[nodiscard]] std::string_view name() const { return held_.name(); }
  [[nodiscard]] std::string signature() const { return held_.signature(); }
  [[nodiscard]] std::string source(dialect language) const { return held_.source(language); }
  [[nodiscard]] any_kernel on(device target) const { return {detail::kernel_access{}, held_.on(target)}; }

  template <class... Arguments>
  void operator()([[maybe_unused]] const grid& threads, [[maybe_unused]] Arguments&&... arguments) const {
    if constexpr (suits<Arguments...>) held_(threads, std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  [[nodiscard]] weft::plan<void> plan(const grid& threads, [[maybe_unused]] Arguments&&... arguments) const {
    if constexpr (suits<Arguments...>) return held_.plan(threads, std::forward<Arguments>(arguments)...);
    else return held_.plan(threads);
  }

 private:
  listed_kernel held_ = detail::kernel_access::handle_to(nullptr);
};
}  // namespace weft
