// flags_file.cpp is compiled three times. Its pipelines have the same types each time, which invites the linker to keep
// one copy of them.
#pragma once

#include <span>

namespace flags {
struct formula {
  constexpr auto operator()(auto a, auto b) const { return a / b * b - a; }
};

/// Stores the formula of `a` and `b` in `out`, and gives the sum of `a`.
using entry = float(std::span<const float> a, std::span<const float> b, std::span<float> out);

entry plain;
entry loose;  ///< with -ffast-math
entry wide;   ///< with a -march flag
}  // namespace flags
