// The part of CUDA C++ that weft's kernels use, for GCC. It has no standard header, so that a kernel builds quickly.
// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's and the linker's
#pragma once

#include "cooperation.hpp"
#include "kernel_interface.hpp"

#define __global__
#define __device__
#define __constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static __attribute__((section("shared_memory"), used))

// The runtime sets these at each switch, so to one thread they are constant.
extern "C" const stand_in::coordinates threadIdx, blockIdx, blockDim, gridDim;

// The linker defines these. The first two are null if the kernel has no shared memory.
extern "C" __attribute__((weak)) char __start_shared_memory[], __stop_shared_memory[];
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

namespace stand_in {
template <class T>
inline constexpr parameter parameter_of{sizeof(T), false};
template <class T>
inline constexpr parameter parameter_of<T*>{sizeof(T*), true};

template <class... Parameters>
struct signature {
  static constexpr parameter parameters[] = {parameter_of<Parameters>..., {}};

  template <auto Kernel, unsigned... Index>
  __attribute__((no_sanitize("thread", "undefined"))) static void call(const void* const* arguments) {
    Kernel(*static_cast<const Parameters*>(arguments[Index])...);
  }
};

template <auto Kernel, class... Parameters>
constexpr kernel_description describe(void (*)(Parameters...), const char* name, unsigned largest_block,
                                      unsigned fixed_shared_bytes) {
  using types = signature<Parameters...>;
  return {name,
          largest_block,
          fixed_shared_bytes,
          types::parameters,
          sizeof...(Parameters),
          types::template call<Kernel, __integer_pack(sizeof...(Parameters))...>,
          __start_shared_memory,
          __stop_shared_memory,
          __ehdr_start,
          _end};
}
}  // namespace stand_in

inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(1ULL * a * b >> 32); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(static_cast<unsigned __int128>(a) * b >> 64);
}

// The host's compiler never contracts, so these are its plain operators.
#define STAND_IN_ROUNDED(name, sign)                                 \
  inline float __f##name##_rn(float a, float b) { return a sign b; } \
  inline double __d##name##_rn(double a, double b) { return a sign b; }
STAND_IN_ROUNDED(add, +)
STAND_IN_ROUNDED(sub, -)
STAND_IN_ROUNDED(mul, *)
STAND_IN_ROUNDED(div, /)
#undef STAND_IN_ROUNDED
inline float __frcp_rn(float x) { return 1 / x; }
inline double __drcp_rn(double x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return __builtin_sqrtf(x); }
inline double __dsqrt_rn(double x) { return __builtin_sqrt(x); }
inline float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return __builtin_fma(a, b, c); }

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
STAND_IN_MATH(tan)
STAND_IN_MATH(asin)
STAND_IN_MATH(acos)
STAND_IN_MATH(atan)
STAND_IN_MATH(sinh)
STAND_IN_MATH(cosh)
STAND_IN_MATH(asinh)
STAND_IN_MATH(acosh)
STAND_IN_MATH(atanh)
STAND_IN_MATH(exp2)
STAND_IN_MATH(expm1)
STAND_IN_MATH(log2)
STAND_IN_MATH(log10)
STAND_IN_MATH(log1p)
STAND_IN_MATH(cbrt)
STAND_IN_MATH(erfc)
STAND_IN_MATH(tgamma)
STAND_IN_MATH(lgamma)
#undef STAND_IN_MATH

#define STAND_IN_MATH_OF_TWO(name)                                          \
  inline float name(float x, float y) { return __builtin_##name##f(x, y); } \
  inline double name(double x, double y) { return __builtin_##name(x, y); }
STAND_IN_MATH_OF_TWO(atan2)
STAND_IN_MATH_OF_TWO(hypot)
STAND_IN_MATH_OF_TWO(fmod)
STAND_IN_MATH_OF_TWO(remainder)
#undef STAND_IN_MATH_OF_TWO

inline float rsqrt(float x) { return 1 / sqrt(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

inline float pow(float x, float y) { return __builtin_powf(x, y); }
inline double pow(double x, double y) { return __builtin_pow(x, y); }
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline float __expf(float x) { return __builtin_expf(x); }
inline float __logf(float x) { return __builtin_logf(x); }
// NOLINTEND(bugprone-reserved-identifier)
