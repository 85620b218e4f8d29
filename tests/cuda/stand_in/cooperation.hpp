// The built-in functions by which CUDA's threads work together. The real NVRTC has accepted a kernel before GCC sees
// it, so the templates here need not refuse the types that CUDA lacks.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are CUDA's
#pragma once

#include "kernel_interface.hpp"

namespace stand_in {
template <class T>
T from_word(unsigned long long word) {
  T value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

template <class T>
struct identity {
  using type = T;
};
/// An operand, which converts to the type that the address gives.
template <class T>
using operand = typename identity<T>::type;

template <class T>
T atomic_sum(T a, T b, bool /*is_shared*/) {
  return static_cast<T>(static_cast<unsigned long long>(a) + static_cast<unsigned long long>(b));
}
inline double atomic_sum(double a, double b, bool /*is_shared*/) { return a + b; }
inline float flushed(float x) { return __builtin_fabsf(x) < __FLT_MIN__ ? __builtin_copysignf(0, x) : x; }
/// In global memory, PTX's `atom.add.f32` flushes subnormals whatever the compiler's options are.
inline float atomic_sum(float a, float b, bool is_shared) {
  return is_shared ? a + b : flushed(flushed(a) + flushed(b));
}
}  // namespace stand_in

inline constexpr int warpSize = 32;

#define __syncthreads() stand_in_barrier(__COUNTER__)

inline void __syncwarp(unsigned mask = ~0U, int line = __builtin_LINE()) {
  stand_in_meet(stand_in::warp_call::wait, line, mask);
}

inline unsigned __ballot_sync(unsigned mask, int predicate, int line = __builtin_LINE()) {
  return static_cast<unsigned>(stand_in_meet(stand_in::warp_call::ballot, line, mask, predicate != 0));
}

/// As in CUDA, there is no form for narrow integers: they are promoted.
template <class T>
auto __shfl_sync(unsigned mask, T value, int lane, int width = warpSize, int line = __builtin_LINE()) {
  const auto promoted = +value;
  unsigned long long word = 0;
  __builtin_memcpy(&word, &promoted, sizeof promoted);
  return stand_in::from_word<decltype(+value)>(
      stand_in_meet(stand_in::warp_call::shuffle, line, mask, word, lane, width));
}

// One thread runs at a time, so only the compiler could reorder accesses, and every scope is the same.
inline void __threadfence() { __asm__ volatile("" ::: "memory"); }
#define __threadfence_block __threadfence
#define __threadfence_system __threadfence

inline long long clock64() { return stand_in_clock(); }
inline void __nanosleep(unsigned nanoseconds) { stand_in_sleep(nanoseconds); }

#define STAND_IN_SCOPED(name, update, ...)                                  \
  template <class T>                                                        \
  T name(T* address, __VA_ARGS__) {                                         \
    [[maybe_unused]] const bool is_shared = stand_in_begin_atomic(address); \
    const T old = *address;                                                 \
    *address = (update);                                                    \
    return old;                                                             \
  }
#define STAND_IN_ATOMIC(name, update, ...)           \
  STAND_IN_SCOPED(name, update, __VA_ARGS__)         \
  STAND_IN_SCOPED(name##_block, update, __VA_ARGS__) \
  STAND_IN_SCOPED(name##_system, update, __VA_ARGS__)
STAND_IN_ATOMIC(atomicAdd, stand_in::atomic_sum(old, value, is_shared), stand_in::operand<T> value)
STAND_IN_ATOMIC(atomicMin, value < old ? value : old, stand_in::operand<T> value)
STAND_IN_ATOMIC(atomicMax, value > old ? value : old, stand_in::operand<T> value)
STAND_IN_ATOMIC(atomicAnd, (old & value), stand_in::operand<T> value)
STAND_IN_ATOMIC(atomicOr, old | value, stand_in::operand<T> value)
STAND_IN_ATOMIC(atomicXor, old ^ value, stand_in::operand<T> value)
STAND_IN_ATOMIC(atomicExch, value, stand_in::operand<T> value)
STAND_IN_ATOMIC(atomicCAS, old == expected ? value : old, stand_in::operand<T> expected, stand_in::operand<T> value)
#undef STAND_IN_ATOMIC
#undef STAND_IN_SCOPED
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
