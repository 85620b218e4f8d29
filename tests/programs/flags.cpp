// This program is also linked with -ffast-math, which on many systems makes the whole process flush subnormals.
#include "flags.hpp"

#include <doctest/doctest.h>
#include <weft/core/platform.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace {
constexpr std::size_t rows = 1001;

std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

/// The volatiles make each operation round on its own.
float exact_formula(float a, float b) {
  const volatile float quotient = a / b;
  const volatile float product = quotient * b;
  return product - a;
}

/// The formula gives the rounding error of a division, which a reciprocal, a fused multiply or algebra would change.
void check_float_rules(flags::entry& run) {
  std::vector<float> a(rows), b(rows), out(rows), expected(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    a[i] = static_cast<float>(i + 1);
    b[i] = static_cast<float>(i % 97 + 3);
    expected[i] = exact_formula(a[i], b[i]);
  }
  REQUIRE(std::ranges::count(expected, 0.0f) < rows);
  CHECK(run(a, b, out) == 501'501.0f);
  CHECK(std::ranges::equal(out, expected, {}, bits_of, bits_of));

  b.assign(rows, 0.0f);
  run(a, b, out);
  CHECK(std::ranges::all_of(out, [](float each) { return std::isnan(each); }));

  // Multiples of the least subnormal: 3 / 2 rounds to 2, so the formula gives 1.
  a.assign(rows, std::bit_cast<float>(3));
  b.assign(rows, 2.0f);
  CHECK(bits_of(run(a, b, out)) == 3 * rows);
  CHECK(std::ranges::count(out, 1U, bits_of) == rows);
}

bool runs_wide_file() {
#if WEFT_X86
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
  return true;
#endif
}
}  // namespace

TEST_CASE("the plain file keeps the float rules") { check_float_rules(flags::plain); }

TEST_CASE("the file with a -march flag keeps them too") {
  if (runs_wide_file()) check_float_rules(flags::wide);
  else MESSAGE("skipped: this processor is too old for that file");
}

TEST_CASE("the file with -ffast-math still adds") {
  const std::vector<float> ones(rows, 1.0f);
  std::vector<float> out(rows);
  CHECK(flags::loose(ones, ones, out) == float{rows});
}
