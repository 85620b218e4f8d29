#pragma once

#include <weft/cpu/kernel.hpp>
#include <weft/kernel/any_kernel.hpp>
#include <weft/kernel/transcript.hpp>
#include <weft/query/options.hpp>

#include <atomic>

namespace weft::detail::simt {
/// A lambda that is a kernel, as the author of a transcript.
template <class Body, class Call = void>
struct kernel_body {
  static constexpr bool valid = false;
  using holder = any_kernel<>;
};

template <class Body>
  requires requires { &Body::operator(); }
struct kernel_body<Body> : kernel_body<Body, decltype(&Body::operator())> {};

template <class Body, class Thread, class... Parameters>
  requires std::same_as<std::remove_cvref_t<Thread>, thread> && (parameter<std::remove_cvref_t<Parameters>> && ...)
struct kernel_body<Body, void (Body::*)(Thread, Parameters...) const> : signature<std::remove_cvref_t<Parameters>...> {
  static constexpr bool valid = true;
  using holder = any_kernel<std::remove_cvref_t<Parameters>...>;

  static constexpr void record(recording& state) {
    thread t(state);
    auto given = kernel_body::make(state);
    std::apply([&](auto&... each) { Body{}(t, each...); }, given);
    if (!has_effect(state.into.code(), 0)) state.note(mistake::no_effect);
  }
};

template <class Body>
constexpr bool captures_nothing() {
  constexpr bool captures = !std::is_empty_v<Body> || !std::default_initializable<Body>;
  static_assert(
      !captures,
      "A kernel captures nothing, because it is recorded during compilation; pass each value as a weft::arg.");
  return !captures;
}

template <class Body>
constexpr bool is_kernel() {
  constexpr bool captures = !captures_nothing<Body>();
  static_assert(
      captures || kernel_body<Body>::valid,
      "A kernel is a lambda that returns nothing, and takes a weft::thread and then only weft::in, out, inout, "
      "arg and shared parameters, none of them auto.");
  if constexpr (captures || !kernel_body<Body>::valid) return false;
  else return written_by<kernel_body<Body>>::is_sound();
}

/// An algorithm, or a step of one, that brings its own code for the CPU.
template <class Work>
concept has_own_loop = requires(const ir::launch_frame& frame) { Work::on_cpu(frame); };

/// Where a kernel can run. Only one that is `listed` can be found by its name.
enum class reach : std::uint8_t { listed, anywhere, cpu, drivers };

inline namespace WEFT_BUILD {
#ifdef WEFT_DETAIL_EXPORT_ONLY
/// The program that `weft_export_kernels` builds only prints kernels, and their loops are most of their compile time.
template <class Code, bool Fuses>
constexpr auto cpu_entry = +[](const ir::launch_frame& /*frame*/) -> ir::thread_fault {
  fail("a kernel cannot run while weft_export_kernels reads its header");
};
#else
template <class Code, bool Fuses>
constexpr auto cpu_entry = &cpu::kernel_backend<Code, Fuses>::run;
#endif

/// Makes a `kernel_program`: this is where templates end.
template <name_text Name, class Body, class Options, reach Reach>
class program_of {
  using author = kernel_body<Body>;
  using code = typename written_by<author>::template code<Options::unchecked>;

  static constexpr auto uses = [] {
    std::array<ir::array_use, author::parameters.size()> all{};
    ir::find_array_uses(code::view, author::parameters, all.data());
    return all;
  }();
  static inline constinit std::atomic<std::uint64_t> serial = 0;
  static constexpr kernel_program program{
      written_by<author>::template described<Options>(Name.view(), author::parameters),
      uses,
      ir::uses_groups(code::view),
      ir::bytes_of(code::view, opcode::shared),
      [] {
        if constexpr (Reach == reach::drivers) return nullptr;
        else if constexpr (has_own_loop<Body>) return &Body::on_cpu;
        else return cpu_entry<code, Options::fast_math>;
      }(),
      &serial};
  static inline const enrolment enrolled{program, Reach == reach::listed};

 public:
  static constexpr const kernel_program* get() {
    if constexpr (Reach != reach::cpu) static_cast<void>(&enrolled);  // a member that is never named is never made
    return &program;
  }
};

/// What `weft::kernel` gives. It converts to an `any_kernel`, has the same members, and `with` as well.
template <name_text Name, class Body, class Options, bool IsListed = true>
class defined_kernel {
  using holder = typename kernel_body<Body>::holder;
  static constexpr bool is_sound = is_kernel<Body>();

 public:
  constexpr explicit defined_kernel(placement place = {}) : place_(place) { static_cast<void>(program()); }

  // NOLINTBEGIN(google-explicit-constructor)
  constexpr operator holder() const { return held(); }
  constexpr operator listed_kernel() const { return held(); }
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] static constexpr std::string_view name() { return Name.view(); }
  [[nodiscard]] std::string signature() const { return held().signature(); }
  [[nodiscard]] std::string source(dialect language) const { return held().source(language); }
  [[nodiscard]] defined_kernel on(device target) const { return defined_kernel(placement(target)); }

  /// The same kernel with `fast_math` or `unchecked`. It is compiled again for each set of options.
  template <bool FastMath, bool Unchecked>
  [[nodiscard]] constexpr auto with(options<FastMath, Unchecked> more) const {
    using all = decltype(Options{} | more);
    return defined_kernel < Name, Body, all, IsListed && std::same_as < all, Options >> (place_);
  }

  template <class... Arguments>
  void operator()([[maybe_unused]] const grid& threads, [[maybe_unused]] Arguments&&... arguments) const {
    if constexpr (is_sound) held()(threads, std::forward<Arguments>(arguments)...);
  }

  /// Explains a call that has no grid.
  template <argument... Arguments>
  void operator()(Arguments&&... /*arguments*/) const {
    require_fit<never<Arguments...> ? fit::good : fit::count>();
  }

  template <class... Arguments>
  [[nodiscard]] weft::plan<void> plan(const grid& threads, [[maybe_unused]] Arguments&&... arguments) const {
    if constexpr (is_sound) return held().plan(threads, std::forward<Arguments>(arguments)...);
    else return listed_kernel(held()).plan(threads);
  }

 private:
  static constexpr const kernel_program* program() {
    if constexpr (is_sound)
      return program_of < Name, Body, Options, IsListed ? reach::listed : reach::anywhere > ::get();
    else return nullptr;
  }
  [[nodiscard]] constexpr holder held() const { return {kernel_access{}, kernel_access::handle_to(program(), place_)}; }

  placement place_;
};
}  // namespace WEFT_BUILD
}  // namespace weft::detail::simt

namespace weft::inline WEFT_BUILD {
/// A kernel: `body` says what one thread does. It runs once, during compilation, so it captures nothing and reads no
/// mutable global. Call the result with a `grid` and the arguments; the call waits, and throws `weft::error`.
/// Options that are given here always hold, and spare the compiler the version without them.
template <detail::simt::name_text Name, class Body, bool FastMath = false, bool Unchecked = false>
[[nodiscard]] constexpr auto kernel(Body /*body*/, detail::options<FastMath, Unchecked> /*always*/ = {}) {
  return detail::simt::defined_kernel<Name, Body, detail::options<FastMath, Unchecked>>();
}
}  // namespace weft::inline WEFT_BUILD
