// Kernels that are written by hand, in OpenCL C or CUDA.
#pragma once

#include <weft/kernel/arguments.hpp>
#include <weft/runtime/host_visible.hpp>
#include <weft/runtime/launch_plan.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {
/// An argument of a hand-written kernel: room for `size` elements in each group. In OpenCL C it stands for a `local`
/// pointer. In CUDA it follows the other arguments, and sizes the `extern __shared__` array.
template <detail::storable T>
struct shared_memory {
  explicit shared_memory(detail::count auto elements)
      : size(detail::checked_extent("the size of shared memory", elements, 0)) {}

  std::uint32_t size;
};

namespace detail {
struct source_argument {
  given_argument given;                 ///< for shared memory, its size
  const element_type* local = nullptr;  ///< the element of shared memory
};

template <simt::argument Given>
source_argument to_source_argument(Given&& given) {
  return {simt::argument_traits<Given>::of(std::forward<Given>(given))};
}

template <class T>
source_argument to_source_argument(const shared_memory<T>& room) {
  return {simt::argument_traits<std::uint32_t>::of(room.size), &described<T>::type};
}

template <class Given>
concept hand_argument = requires(Given&& given) { detail::to_source_argument(std::forward<Given>(given)); };

/// Its implementation is compiled only by the files that include a back end. Kernels are numbered in order of name.
class WEFT_SHARED any_program {
 public:
  [[nodiscard]] virtual std::span<const kernel_signature> kernels() const = 0;
  [[nodiscard]] virtual std::string signature(std::size_t kernel) const = 0;
  [[nodiscard]] virtual plan<void> bind(std::size_t kernel, const grid& threads,
                                        std::span<const source_argument> given) const = 0;
  [[nodiscard]] virtual std::string save() const = 0;

 protected:
  ~any_program() = default;
};

using program_share = std::shared_ptr<const any_program>;

/// Makes a program of source, or of what was saved. Null until a back end joins.
WEFT_SHARED inline constinit std::atomic<program_share (*)(device, std::string_view, bool is_saved)> program_maker =
    nullptr;
}  // namespace detail

/// One kernel of a `program`, which it keeps alive. It runs on the program's device, and nothing checks its indices.
class program_kernel {
 public:
  // With no move, none is ever left empty.
  program_kernel(const program_kernel&) = default;
  program_kernel& operator=(const program_kernel&) = default;
  ~program_kernel() = default;

  [[nodiscard]] std::string_view name() const { return program_->kernels()[index_].name; }

  /// Such as `offset(float*, float)`, with a `?` for each type that the platform does not tell.
  [[nodiscard]] std::string signature() const { return program_->signature(index_); }

  /// Runs exactly the grid's threads, and waits. Throws, naming the kernel, if the arguments or the grid do not suit
  /// it.
  template <detail::hand_argument... Arguments>
  void operator()(const grid& threads, Arguments&&... arguments) const {
    plan(threads, std::forward<Arguments>(arguments)...).run();
  }

  /// Checks and binds the arguments without running.
  template <detail::hand_argument... Arguments>
  [[nodiscard]] weft::plan<void> plan(const grid& threads, Arguments&&... arguments) const {
    const std::array<detail::source_argument, sizeof...(Arguments)> all{
        detail::to_source_argument(std::forward<Arguments>(arguments))...};
    return program_->bind(index_, threads, all);
  }

 private:
  friend class program;

  program_kernel(detail::program_share program, std::size_t index) : program_(std::move(program)), index_(index) {}

  detail::program_share program_;
  std::size_t index_;
};

/// Hand-written source, built for one device. It is a handle: its copies are the same program.
class program {
 public:
  /// `source` is OpenCL C 1.2 or CUDA, as the device takes. Throws, with the compiler's log, if it does not build; and
  /// if it has no kernel, or `target` is not one OpenCL or CUDA device.
  program(device target, std::string_view source) : program(target, source, false) {}

  program(const program&) = default;
  program& operator=(const program&) = default;
  ~program() = default;

  /// What `save` gave, in this release or an earlier one. It is built again if it was saved for another device or
  /// driver. Throws if it is damaged, is from a later release, or is in the other language.
  [[nodiscard]] static program load(device target, std::string_view saved) { return {target, saved, true}; }

  /// Its source and its binary, as bytes for a file.
  [[nodiscard]] std::string save() const { return built_->save(); }

  /// In order of name.
  [[nodiscard]] std::vector<std::string> kernel_names() const {
    std::vector<std::string> names;
    for (const detail::kernel_signature& each : built_->kernels()) names.push_back(each.name);
    return names;
  }

  /// Throws if it has none of that name, and lists those that it has.
  [[nodiscard]] program_kernel kernel(std::string_view name) const {
    const auto all = built_->kernels();
    for (std::size_t i = 0; i < all.size(); ++i)
      if (all[i].name == name) return {built_, i};
    std::string names;
    for (const detail::kernel_signature& each : all) (names += names.empty() ? "" : ", ") += each.name;
    detail::fail("the program has no kernel \"", name, "\". Its kernels are: ", names);
  }

 private:
  program(device target, std::string_view text, bool is_saved) {
    detail::driver_of(target, "a program", "OpenCL or CUDA");
    built_ = detail::program_maker.load()(target, text, is_saved);
  }

  detail::program_share built_;
};
}  // namespace weft
