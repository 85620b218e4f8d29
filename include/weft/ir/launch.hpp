// A kernel, and one launch of it, as plain data.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/element_type.hpp>
#include <weft/ir/math/routines.hpp>
#include <weft/ir/memory.hpp>

#include <array>
#include <span>
#include <string_view>

namespace weft::detail::ir {
enum class role : std::uint8_t { in, out, inout, arg, shared };

/// What follows the thread among a kernel's parameters. Its scalars are in the launch's slots, from `slot` on: an
/// array's size, as an i64; a matrix's rows and columns, as i32, and its stride, as an i64; an `arg`'s leaves, in their
/// stored types; or a shared array's size and its offset in bytes, as i32.
struct parameter {
  role kind = role::arg;
  const element_type* type = nullptr;
  unsigned dimensions = 1;
  unsigned slot = 0;
  unsigned slots = 0;

  [[nodiscard]] constexpr bool is_array() const { return kind <= role::inout; }
};

inline constexpr std::size_t most_call_arguments = 16;

/// A function that the user supplies.
struct external_function {
  std::string_view name;
  std::string_view cuda, opencl;
  unsigned arity = 0;
  bool pure = false;
  /// Calls the C++ version. A function of no arguments is given one, and one with no result gives 0.
  bits (*call)(const external_function& self, const bits* arguments) = nullptr;
  std::string_view vulkan = {}, metal = {};
  unsigned bools = 0;  ///< a bit for each parameter that is one

  [[nodiscard]] constexpr std::string_view source(dialect language) const {
    if (language == dialect::metal) return metal;
    return language == dialect::cuda ? cuda : language == dialect::opencl ? opencl : vulkan;
  }
};

/// What a table names by number: the elements of a `table`, or the function of a call.
struct attachment {
  const void* address = nullptr;
  std::size_t size = 0;
  const element_type* type = nullptr;
  const external_function* function = nullptr;
};

/// A kernel as the user wrote it.
struct written_kernel {
  std::string_view name;
  std::span<const parameter> parameters;
  std::span<const attachment> attachments;
  table_view recorded;  ///< with its checks, and with values that nothing uses
  table_view code;      ///< pruned, and with a `require` for each check unless the kernel is unchecked
  precision mode = precision::exact;

  [[nodiscard]] constexpr unsigned slots() const {
    return parameters.empty() ? 0 : parameters.back().slot + parameters.back().slots;
  }

  [[nodiscard]] constexpr scalar slot_type(unsigned slot) const {
    const parameter* owner = parameters.data();
    while (slot >= owner->slot + owner->slots) ++owner;
    if (owner->kind != role::arg)
      return owner->is_array() && slot + 1 == owner->slot + owner->slots ? scalar::i64 : scalar::i32;
    scalar found = scalar::u8;
    unsigned next = owner->slot;
    owner->type->each_leaf(
        [&](scalar type, std::uint32_t /*offset*/) { found = next++ == slot ? stored_type(type) : found; });
    return found;
  }

  /// Whether it is a device function, which has only `arg` parameters, and ends in a `result`.
  [[nodiscard]] constexpr bool is_function() const { return code.back().op == opcode::result; }

  [[nodiscard]] constexpr bool has_sized_shared() const {
    for (const parameter& each : parameters)
      if (each.kind == role::shared) return true;
    return false;
  }

  [[nodiscard]] constexpr bool uses_double() const {
    bool found = uses_type(code, scalar::f64);
    for (const parameter& each : parameters)
      each.type->each_leaf([&](scalar type, std::uint32_t /*offset*/) { found |= type == scalar::f64; });
    return found;
  }
};

using extents = std::array<std::uint32_t, 3>;

/// What one launch works on, in host memory.
struct launch_frame {
  extents grid{1, 1, 1};
  extents group{1, 1, 1};  ///< divides the grid, if the kernel uses its groups
  const bits* scalars = nullptr;
  void* const* arrays = nullptr;  ///< by parameter; element 0 of each can be read, even if the array is empty
  const attachment* attachments = nullptr;
  std::size_t sized_shared_bytes = 0;
  const void* replaced = nullptr;  ///< an array, if any, of which each thread stores element `global_id.x`
  unsigned replaced_size = 0;      ///< of its elements
  bool only_replaces = false;      ///< nothing that is written is read
  std::uint32_t first = 0,
                count = 0;  ///< unless 0, only `count` threads along x run; not for a kernel that uses its groups
};

/// The first fault of the lowest thread that had one. Threads count along x first, over the whole grid.
struct thread_fault {
  std::uint64_t thread = no_row;
  bits cause = 0;
  bits index = 0;  ///< extended to 64 bits by its own sign

  [[nodiscard]] constexpr bool happened() const { return thread != no_row; }
};

constexpr bool is_collective(opcode op) { return op >= opcode::barrier && op <= opcode::ballot; }

/// The immediate of a barrier that orders accesses to global memory, as well as to shared memory.
inline constexpr bits orders_global = 1;

constexpr bool uses_wide_atomics(table_view code) {
  for (const instruction& each : code)
    if (each.op == opcode::atomic && size_of(each.type) == 8) return true;
  return false;
}

/// Whether a kernel can tell how its threads are grouped.
constexpr bool uses_groups(table_view code) {
  for (const instruction& each : code)
    if ((each.op >= opcode::thread_index && each.op <= opcode::group_size) || each.op == opcode::sized_shared ||
        each.op == opcode::shared || is_collective(each.op))
      return true;
  return false;
}

/// Whether the threads along a dimension can be told apart. A launch rounds the grid up only along those, and x.
constexpr bool uses_dimension(table_view code, bits dimension) {
  for (const instruction& each : code)
    if (each.op == opcode::global_index && each.immediate == dimension) return true;
  return dimension == 0;
}

/// Each array in shared or in a thread's memory starts at a multiple of this.
inline constexpr std::size_t array_alignment = 16;

constexpr std::size_t padded(std::size_t bytes) {
  return (bytes + array_alignment - 1) / array_alignment * array_alignment;
}

/// The bytes that the table's `shared` or `local` arrays take.
constexpr std::size_t bytes_of(table_view code, opcode op) {
  std::size_t bytes = 0;
  for (const instruction& each : code) bytes += each.op == op ? padded(each.immediate * size_of(each.type)) : 0;
  return bytes;
}
}  // namespace weft::detail::ir
