// Makes a launch of an algorithm from its recipe, which has:
//
//   name            a `name_text`
//   parameters      a `simt::signature`, of arrays and of `arg`s that are numbers or enums
//   check(...)      throws if the shapes do not suit each other; it is given an `operand` or a value for each parameter
//   steps(...)      is given a `stepper` and the same, at each run
//   on_cpu          if it has one: runs a launch's frame on the CPU, in place of any steps
//   given_options   if it has them: those of `with`, for the plan's explanation
//   in_place        if it has one: the first parameter that may be the very same storage as an output
//
// A step is a class with a `name` and a kernel's `operator()`. It may have an `on_cpu` too.
#pragma once

#include <weft/algorithm/operand.hpp>
#include <weft/kernel/kernel.hpp>
#include <weft/runtime/steps.hpp>

#include <new>

namespace weft::detail::algorithms {
using simt::has_own_loop;
using simt::name_text;
using simt::reach;

template <bool First, std::size_t A, std::size_t B>
constexpr auto name_for(const char (&first)[A], const char (&second)[B]) {
  if constexpr (First) return name_text(first);
  else return name_text(second);
}

/// Refuses an output that overlaps another array.
WEFT_OUTLINE inline void check_overlaps(const launch& work, std::size_t in_place) {
  const std::span<const ir::parameter> all = work.what->source.parameters;
  for (std::size_t i = 0; i < all.size(); ++i)
    for (std::size_t j = 0; j < all.size() && work.what->uses[i].written; ++j) {
      if (j == i || !all[j].is_array() || !overlap(work.arrays[i], work.arrays[j])) continue;
      const operand written = operand_of(work, i), other = operand_of(work, j);
      if (written.size() == 0 || other.size() == 0 || (j >= in_place && written.is_same_as(other))) continue;
      fail("the output of ", work.what->source.name, ", of ", written.shape(),
           " elements, overlaps another argument, of ", other.shape());
    }
}

[[noreturn]] WEFT_COLD inline void fail_for_memory(std::string_view algorithm) {
  fail("out of memory on the host, for the scratch of ", algorithm);
}

inline namespace WEFT_BUILD {
/// Runs an algorithm's steps in turn. Nothing checks that a step's arguments do not overlap.
class stepper {
 public:
  explicit stepper(const step_taker& taker) : taker_(taker) {}

  /// Whether the steps run, and are not only shown to someone.
  [[nodiscard]] bool runs() const { return taker_.runs; }
  [[nodiscard]] bool is_on_cpu() const { return taker_.device == nullptr; }
  /// Whether it is OpenCL on a processor, where barriers are dear and each thread wants much to do.
  [[nodiscard]] bool is_on_opencl_processor() const {
    return !is_on_cpu() && taker_.device->is_processor && taker_.device->language == dialect::opencl;
  }
  [[nodiscard]] unsigned compute_units() const { return is_on_cpu() ? 1 : taker_.device->compute_units; }
  [[nodiscard]] device_capabilities limits() const {
    return is_on_cpu() ? device_capabilities{} : taker_.device->capabilities;
  }

  /// An array that is unset at first, and lives as long as the result does.
  template <storable T>
  [[nodiscard]] operand scratch(bits count) const {
    const array_ref array =
        taker_.runs ? allocate_array(count, sizeof(T), contents::any) : borrowed_array(nullptr, count, sizeof(T));
    return {{&described<T>::type, 1, true, array, 1, count, count}};
  }

  /// Launches `Step`, with operands and plain values. It is compiled only for the devices in its `Reach`.
  template <class Step, class Options = options<false, true>, reach Reach = reach::anywhere, class... Arguments>
  void run(const grid& threads, const Arguments&... arguments) const {
    static_assert(simt::is_kernel<Step>());
    const given_argument all[] = {given(arguments)...};
    take(*simt::program_of<Step::name, Step, Options, Reach>::get(), threads, all);
  }

 private:
  static const given_argument& given(const operand& array) { return array; }
  template <storable T>
  static given_argument given(const T& value) {
    return simt::argument_traits<T>::of(value);
  }

  WEFT_OUTLINE void take(const kernel_program& what, const grid& threads, std::span<const given_argument> all) const {
    const binder step(what, grid_access::size_of(threads), grid_access::group_of(threads), all, overlaps::allowed);
    if (!step.work.is_empty()) taker_.take(step.work);
  }

  const step_taker& taker_;
};

template <class Recipe>
concept is_fast = Recipe::given_options::fast_math;

template <class Recipe, class Signature = typename Recipe::parameters>
class program_of;

template <class Recipe, class... Parameters>
class program_of<Recipe, simt::signature<Parameters...>> {
  static constexpr auto& parameters = Recipe::parameters::parameters;
  static constexpr std::array<ir::array_use, sizeof...(Parameters)> uses = [] {
    std::array<ir::array_use, sizeof...(Parameters)> all{};
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].read = parameters[i].kind == ir::role::in || parameters[i].kind == ir::role::inout;
      all[i].written = parameters[i].kind == ir::role::out || parameters[i].kind == ir::role::inout;
    }
    return all;
  }();

  template <class Parameter>
  static auto argument(const launch& work, std::size_t i) {
    using traits = simt::parameter_traits<Parameter>;
    if constexpr (traits::description.is_array()) return operand_of(work, i);
    else return from_bits<typename traits::type>(work.scalars[parameters[i].slot]);
  }

  static auto arguments(const launch& work) {
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return std::tuple{argument<Parameters>(work, Is)...};
    }(std::index_sequence_for<Parameters...>{});
  }

  static void steps(const launch& work, const step_taker& taker) {
    try {
      std::apply([&](const auto&... all) { Recipe::steps(stepper(taker), all...); }, arguments(work));
    } catch (const std::bad_alloc&) {
      fail_for_memory(Recipe::name.view());
    }
  }

  static ir::thread_fault on_cpu(const ir::launch_frame& frame) {
    try {
      return Recipe::on_cpu(frame);
    } catch (const std::bad_alloc&) {
      fail_for_memory(Recipe::name.view());
    }
  }

  static constexpr kernel_program program{
      .source =
          {Recipe::name.view(), parameters, {}, {}, {}, is_fast<Recipe> ? ir::precision::fast : ir::precision::exact},
      .uses = uses,
      .grouped = false,
      .shared_bytes = 0,
      .run =
          [] {
            if constexpr (has_own_loop<Recipe>) return &on_cpu;
            else return nullptr;
          }(),
      .serial = nullptr,
      .steps = steps};

 public:
  static launch bind(std::span<const given_argument> given) {
    launch work = binder(program, {1, 1, 1}, {}, given, overlaps::allowed).work;
    std::apply([](const auto&... all) { Recipe::check(all...); }, arguments(work));
    if constexpr (requires { Recipe::in_place; }) check_overlaps(work, Recipe::in_place);
    else check_overlaps(work, given.size());
    return work;
  }
};

/// `Recipe`, with arguments that have been checked.
template <class Recipe, simt::argument... Given>
launch bound(Given&&... given) {
  const given_argument all[] = {simt::argument_traits<Given>::of(std::forward<Given>(given))...};
  return program_of<Recipe>::bind(all);
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail::algorithms
