// What the kernel loops of all targets share: how they are called, and the work that is done on scalars.
#pragma once

#include <weft/core/meaning.hpp>
#include <weft/core/platform.hpp>
#include <weft/ir/launch.hpp>

#include <atomic>
#include <bit>

namespace weft::detail::cpu {
/// The threads of one call of a kernel's loop: a group or, if the kernel cannot tell its groups, a part of a row.
struct box {
  const ir::launch_frame* frame = nullptr;
  ir::extents origin{};  ///< in the grid
  ir::extents size{};
  ir::extents group{};
  char* shared = nullptr;
  char* local = nullptr;  ///< the threads' arrays, for each vector that needs its own at one time
  char* kept = nullptr;   ///< what each vector keeps across barriers
  bool streaming = false;
  bool fences = false;  ///< the loop waits for the stores that it has streamed
  ir::thread_fault fault;
};

/// A kernel, compiled for one target.
struct kernel_loop {
  void (*run)(box& threads) = nullptr;
  std::uint32_t lanes = 0;
  std::size_t kept_bytes = 0;  ///< for each vector; 0 if the kernel has no barrier
};

/// The threads of a box, along x, from `first` to below `limit`.
struct stretch {
  std::uint32_t first = 0, limit = 0;
};

/// The same for cpu/interior.hpp's table. It runs the whole vectors that it can, and says which those were.
struct interior_loop {
  stretch (*run)(box& threads) = nullptr;
  std::uint32_t lanes = 0;
};

/// How a run of statements ended.
enum class flow : std::uint8_t { next, broke, continued, returned };

/// One vector's threads.
struct cohort {
  bits live;          ///< those that exist, and have neither returned nor faulted
  ir::extents first;  ///< within the box
  char* local;
};

/// The longest `sleep`, as on CUDA.
inline constexpr std::uint32_t longest_sleep = 1'000'000;

WEFT_INLINE constexpr bits first_lanes(bits count) { return count < 64 ? (bits{1} << count) - 1 : ~bits{0}; }

/// The lanes where `base + lane`, wrapped, is less than `limit`.
template <scalar Type, std::size_t Lanes>
WEFT_INLINE bits lanes_below(bits base, bits limit) {
  using word = native<unsigned_type(Type)>;
  constexpr bits bias = is_signed(Type) ? sign_bit(Type) : 0;
  const auto from = static_cast<word>(base ^ bias), to = static_cast<word>(limit ^ bias);
  if (sizeof(word) == 4 ? bits{from} + Lanes <= to : from < to && to - from >= Lanes) [[likely]]
    return ~bits{0};
  const word wraps_at = 0 - from;
  return (from < to ? first_lanes(to - from) : 0) |
         (wraps_at != 0 && wraps_at < Lanes ? first_lanes(to) << wraps_at : 0);
}

inline namespace WEFT_BUILD {
/// A primitive on integers or conditions. Each is simplified once, here, and is then small enough to inline anywhere.
template <opcode Op, scalar To, scalar From>
WEFT_INLINE WEFT_FLATTEN bits scalar_step(bits a, bits b, bits c) {
  if constexpr (Op == opcode::select) return a != 0 ? b : c;
  else return wrap(To, integer_meaning(Op, To, From, a, b));
}

/// What an atomic leaves in place of `old`.
template <ir::update What, class T>
WEFT_INLINE T updated(T old, T operand, T expected) {
  using enum ir::update;
  if constexpr (What == load) return old;
  else if constexpr (What == store || What == exchange) return operand;
  else if constexpr (What == compare_exchange) return to_bits(old) == to_bits(expected) ? operand : old;
  else if constexpr (What == add)
    return std::floating_point<T> ? old + operand : from_bits<T>(to_bits(old) + to_bits(operand));
  else if constexpr (What == bit_and) return old & operand;
  else if constexpr (What == bit_or) return old | operand;
  else if constexpr (What == bit_xor) return old ^ operand;
  else if constexpr (std::integral<T>) return (old < operand) == (What == min) ? old : operand;
  else if constexpr (What == max) return -updated<min>(-old, -operand, expected);
  else return from_bits<T>(to_bits(old < operand ? old : operand) | to_bits(operand < old ? operand : old));
}

/// Gives the old value. Shared memory is only ever touched by the one thread that runs its group.
template <ir::update What, bool IsGlobal, class T>
WEFT_INLINE T update_at(T& place, T operand, T expected) {
  if constexpr (!IsGlobal) {
    return std::exchange(place, updated<What>(place, operand, expected));
  } else {
    const std::atomic_ref<T> cell(place);
    if constexpr (What == ir::update::add && std::integral<T>)
      return cell.fetch_add(operand, std::memory_order_acq_rel);
    T old = cell.load(std::memory_order_acquire);
    for (;;) {
      const T next = updated<What>(old, operand, expected);
      if (to_bits(next) == to_bits(old) || cell.compare_exchange_weak(old, next, std::memory_order_acq_rel)) return old;
    }
  }
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail::cpu
