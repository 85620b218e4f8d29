// The math functions among the operations of core/operation.hpp. ir/math/ defines each of them.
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
  X(sin_far, rare, 3, "")               \
  X(cos_far, rare, 3, "")
// clang-format on
