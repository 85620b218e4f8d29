// The math functions among the operations of core/operation.hpp. ir/math/ defines each of them. A routine has the name
// that CUDA and OpenCL C give it, by which `fast_math` calls their own.
#pragma once

// clang-format off
#define WEFT_ROUTINES(X)                \
  X(exp, routine, 1, "")                \
  X(log, routine, 1, "")                \
  X(pow, routine, 2, "")                \
  X(sin, routine, 1, "")                \
  X(cos, routine, 1, "")                \
  X(tanh, routine, 1, "")               \
  X(erf, routine, 1, "")                \
  X(tan, routine, 1, "")                \
  X(asin, routine, 1, "")               \
  X(acos, routine, 1, "")               \
  X(atan, routine, 1, "")               \
  X(sinh, routine, 1, "")               \
  X(cosh, routine, 1, "")               \
  X(asinh, routine, 1, "")              \
  X(acosh, routine, 1, "")              \
  X(atanh, routine, 1, "")              \
  X(exp2, routine, 1, "")               \
  X(expm1, routine, 1, "")              \
  X(log2, routine, 1, "")               \
  X(log10, routine, 1, "")              \
  X(log1p, routine, 1, "")              \
  X(cbrt, routine, 1, "")               \
  X(rsqrt, routine, 1, "")              \
  X(erfc, routine, 1, "")               \
  X(tgamma, routine, 1, "")             \
  X(lgamma, routine, 1, "")             \
  X(atan2, routine, 2, "")              \
  X(hypot, routine, 2, "")              \
  X(fmod, routine, 2, "")               \
  X(remainder, routine, 2, "")          \
  X(sin_far, rare, 3, "")               \
  X(cos_far, rare, 3, "")               \
  X(tan_far, rare, 3, "")               \
  X(fmod_far, rare, 3, "")
// clang-format on
