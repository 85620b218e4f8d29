// The part of CUDA C++ that weft's kernels use, for GCC. It has no standard header, so that a kernel builds quickly.
// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's and the linker's
#pragma once

#include "kernel_interface.hpp"

#define __global__
#define __device__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __shared__ static __attribute__((section("shared_memory"), used))
#define __syncthreads() stand_in_barrier(__LINE__)

// The runtime sets these at each switch, so to one thread they are constant.
extern "C" const stand_in::coordinates threadIdx, blockIdx;

// The linker defines these. The first two are null if the kernel has no shared memory.
extern "C" __attribute__((weak)) char __start_shared_memory[], __stop_shared_memory[];
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

namespace stand_in {
template <class T>
T from_word(unsigned long long word) {
  T value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

template <class T>
inline constexpr parameter parameter_of{sizeof(T), false};
template <class T>
inline constexpr parameter parameter_of<T*>{sizeof(T*), true};

template <class... Parameters>
struct signature {
  static_assert(((sizeof(Parameters) <= sizeof(unsigned long long)) && ...),
                "The stand-in takes only pointers and scalars as a kernel's parameters.");
  static constexpr parameter parameters[] = {parameter_of<Parameters>..., {}};

  template <auto Kernel, unsigned... Index>
  __attribute__((no_sanitize("thread", "undefined"))) static void call(const unsigned long long* arguments) {
    Kernel(from_word<Parameters>(arguments[Index])...);
  }
};

template <auto Kernel, class... Parameters>
constexpr kernel_description describe(void (*)(Parameters...), const char* name, unsigned largest_block) {
  using types = signature<Parameters...>;
  return {name,
          largest_block,
          types::parameters,
          sizeof...(Parameters),
          types::template call<Kernel, __integer_pack(sizeof...(Parameters))...>,
          __start_shared_memory,
          __stop_shared_memory,
          __ehdr_start,
          _end};
}
}  // namespace stand_in

/// As in CUDA, there is no form for narrow integers: they are promoted.
template <class T>
auto __shfl_sync(unsigned mask, T value, int lane) {
  const auto promoted = +value;
  unsigned long long word = 0;
  __builtin_memcpy(&word, &promoted, sizeof promoted);
  return stand_in::from_word<decltype(+value)>(stand_in_shuffle(mask, word, lane));
}

inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(1ULL * a * b >> 32); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(static_cast<unsigned __int128>(a) * b >> 64);
}

#define STAND_IN_MATH(name)                                     \
  inline float name(float x) { return __builtin_##name##f(x); } \
  inline double name(double x) { return __builtin_##name(x); }
STAND_IN_MATH(fabs)
STAND_IN_MATH(floor)
STAND_IN_MATH(ceil)
STAND_IN_MATH(trunc)
STAND_IN_MATH(rint)
STAND_IN_MATH(sqrt)
STAND_IN_MATH(exp)
STAND_IN_MATH(log)
STAND_IN_MATH(sin)
STAND_IN_MATH(cos)
STAND_IN_MATH(tanh)
STAND_IN_MATH(erf)
#undef STAND_IN_MATH

inline float pow(float x, float y) { return __builtin_powf(x, y); }
inline double pow(double x, double y) { return __builtin_pow(x, y); }
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline float __expf(float x) { return __builtin_expf(x); }
inline float __logf(float x) { return __builtin_logf(x); }
// NOLINTEND(bugprone-reserved-identifier)
