// A launch as plain data: all that the runtime knows of a user's kernel.
#pragma once

#include <weft/core/array.hpp>
#include <weft/core/error.hpp>
#include <weft/ir/launch.hpp>
#include <weft/ir/passes/array_use.hpp>
#include <weft/runtime/storage.hpp>

#include <algorithm>
#include <atomic>
#include <string>
#include <vector>

namespace weft::detail {
WEFT_SHARED inline constinit std::atomic<std::uint64_t> last_kernel_serial = 0;

struct launch;
struct step_taker;

/// There is one constant of this type for each kernel of a program, and each set of options that it is used with.
struct kernel_program {
  ir::written_kernel source;
  std::span<const ir::array_use> uses;  ///< by parameter
  bool grouped;                         ///< whether it can tell how its threads are grouped
  std::size_t shared_bytes;             ///< of its fixed arrays
  ir::thread_fault (*run)(const ir::launch_frame& frame);
  /// 0, until a device numbers it. An address would not do, as a library may be unloaded and another take its place.
  std::atomic<std::uint64_t>* serial;
  bool is_hand_written = false;  ///< it then has no table, and only its plan can run it
  /// Set for an algorithm, which has no table either: see runtime/steps.hpp.
  void (*steps)(const launch& whole, const step_taker& taker) = nullptr;

  [[nodiscard]] constexpr bool has_table() const { return !is_hand_written && steps == nullptr; }
};

/// A kernel with arguments that have been checked.
struct launch {
  const kernel_program* what = nullptr;
  ir::extents grid{};
  ir::extents group{};  ///< zeros if it is left to weft
  std::vector<bits> scalars;
  std::vector<array_ref> arrays;  ///< by parameter, and empty for what is not an array
  std::size_t sized_shared_bytes = 0;
  share owner = {};  ///< of `what`, unless that is a constant

  [[nodiscard]] bool is_empty() const { return grid[0] == 0 || grid[1] == 0 || grid[2] == 0; }

  /// Whether what an array holds before the launch can matter.
  [[nodiscard]] bool needs_contents(std::size_t parameter) const {
    const ir::array_use& use = what->uses[parameter];
    return use.read || (use.written && !(use.replaced && is_replaced_by(arrays[parameter], grid[0])));
  }
};

inline std::string to_text(const ir::extents& sizes) { return concat(sizes[0], " x ", sizes[1], " x ", sizes[2]); }

/// A group that divides the grid, has at most `most` threads, and is wide along x.
constexpr ir::extents dividing_group(const ir::extents& grid, std::uint32_t most = 256) {
  ir::extents group{};
  for (std::size_t d = 0; d < 3; ++d) {
    group[d] = std::min({grid[d], most, d == 2 ? 64U : d == 0 && grid[1] > 1 ? 32U : most});
    while (grid[d] % group[d] != 0) --group[d];
    most /= group[d];
  }
  return group;
}

/// Throws if a group is too large for a device, or needs too much of its shared memory.
inline void check_limits(const launch& work, std::size_t fixed_shared_bytes, const std::string& device,
                         const device_capabilities& limits) {
  const std::string_view name = work.what->source.name;
  if (uint128{work.group[0]} * work.group[1] * work.group[2] > limits.largest_group)
    fail("a group of ", to_text(work.group), " threads is over the limit of ", limits.largest_group, " for the kernel ",
         name, " on ", device);
  if (const std::size_t bytes = fixed_shared_bytes + work.sized_shared_bytes; bytes > limits.shared_bytes)
    fail("the kernel ", name, " needs ", bytes, " bytes of shared memory, over the limit of ", limits.shared_bytes,
         " on ", device);
}

WEFT_COLD inline std::string describe_long_loop(std::size_t limit, const std::string& where) {
  return concat("the device ended a loop early in ", where, ": it lets a thread make ", limit,
                " iterations in all its loops together; divide the work among more threads, or run it elsewhere");
}

/// What went wrong.
WEFT_COLD inline std::string describe_cause(const launch& work, const ir::thread_fault& fault) {
  using enum ir::cause::kind;
  const auto [what, detail, index_is_unsigned] = ir::cause::of(fault.cause);
  if (what == zero_divisor) return "integer division by zero";
  if (what == zero_step) return "the step of a for_ is zero";
  const std::string index = index_is_unsigned ? concat(fault.index) : concat(static_cast<std::int64_t>(fault.index));
  constexpr const char* arrays[] = {"an array",         "",        "",       "a shared array", "a shared array",
                                    "a thread's array", "a table", "a field"};
  const bits size =
      what > sized_shared ? detail : work.scalars[work.what->source.parameters[detail].slot + (what == column ? 1 : 0)];
  const std::string argument = what > sized_shared ? "" : concat("argument ", detail + 1, ", ");
  if (what != row && what != column)
    return concat("index ", index, " is out of bounds for ", argument, arrays[what], " of size ", size);
  const char* const axis = what == row ? "row" : "column";
  return concat(axis, " index ", index, " is out of bounds for ", argument, "a matrix of ", size, " ", axis, "s");
}

/// That, and where, and in which kernel.
WEFT_COLD inline std::string describe_fault(const launch& work, const ir::thread_fault& fault) {
  if (const ir::cause why = ir::cause::of(fault.cause); why.what == ir::cause::long_loop)
    return describe_long_loop(why.detail, concat("the kernel ", work.what->source.name));
  const bits line = fault.thread / work.grid[0];
  return concat(describe_cause(work, fault), ", at thread (", fault.thread % work.grid[0], ", ", line % work.grid[1],
                ", ", line / work.grid[1], ") in the kernel ", work.what->source.name);
}

/// A user knows an algorithm, but not the kernels or the threads of its steps.
WEFT_COLD inline std::string describe_fault_in(const launch& algorithm, const launch& step,
                                               const ir::thread_fault& fault) {
  const std::string name(algorithm.what->source.name);
  const ir::cause why = ir::cause::of(fault.cause);
  return why.what == ir::cause::long_loop ? describe_long_loop(why.detail, name)
                                          : concat(describe_cause(step, fault), ", in ", name);
}
}  // namespace weft::detail
