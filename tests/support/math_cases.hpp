// Inputs that reach every corner of the math functions, their true values, and the distance from those in ulps.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/core/scalar.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

namespace tests {
using weft::detail::opcode;

/// The functions that `fast_math` has shorter tables for.
inline constexpr opcode math_functions[] = {opcode::exp, opcode::log,  opcode::pow, opcode::sin,
                                            opcode::cos, opcode::tanh, opcode::erf};

inline std::vector<opcode> all_math_functions() {
  std::vector<opcode> all;
  for (std::size_t i = 0; i < std::size(weft::detail::operations); ++i)
    if (weft::detail::operations[i].kind == weft::detail::category::routine) all.push_back(static_cast<opcode>(i));
  return all;
}

/// Two columns of equal length. Only a function of two operands reads `y`.
template <std::floating_point T>
struct math_inputs {
  std::vector<T> x, y;
};

static_assert(std::numeric_limits<long double>::digits >= 64, "The true values need more precision than a double has.");

inline long double true_value(opcode function, long double x, long double y) {
  switch (function) {
    case opcode::exp: return std::exp(x);
    case opcode::log: return std::log(x);
    case opcode::pow: return std::pow(x, y);
    case opcode::sin: return std::sin(x);
    case opcode::cos: return std::cos(x);
    case opcode::tanh: return std::tanh(x);
    case opcode::erf: return std::erf(x);
    case opcode::tan: return std::tan(x);
    case opcode::asin: return std::asin(x);
    case opcode::acos: return std::acos(x);
    case opcode::atan: return std::atan(x);
    case opcode::sinh: return std::sinh(x);
    case opcode::cosh: return std::cosh(x);
    case opcode::asinh: return std::asinh(x);
    case opcode::acosh: return std::acosh(x);
    case opcode::atanh: return std::atanh(x);
    case opcode::exp2: return std::exp2(x);
    case opcode::expm1: return std::expm1(x);
    case opcode::log2: return std::log2(x);
    case opcode::log10: return std::log10(x);
    case opcode::log1p: return std::log1p(x);
    case opcode::cbrt: return std::cbrt(x);
    case opcode::rsqrt: return 1 / std::sqrt(x);
    case opcode::erfc: return std::erfc(x);
    case opcode::tgamma: return std::tgamma(x);
    case opcode::lgamma: return std::lgamma(x);
    case opcode::atan2: return std::atan2(x, y);
    case opcode::hypot: return std::hypot(x, y);
    case opcode::fmod: return std::fmod(x, y);
    case opcode::remainder: return std::remainder(x, y);
    default: throw std::invalid_argument("not a math function");
  }
}

/// How far `result` is from `truth`, in units of the last place that `truth` has as a T. Infinite if the sign is wrong,
/// or if a true NaN, infinity or zero is not matched. An overflow counts as the float after the greatest.
template <std::floating_point T>
long double ulps(T result, long double truth) {
  using limits = std::numeric_limits<T>;
  constexpr long double wrong = std::numeric_limits<long double>::infinity();
  if (std::isnan(result) || std::isnan(truth)) return std::isnan(result) && std::isnan(truth) ? 0 : wrong;
  if (std::signbit(result) != std::signbit(truth)) return wrong;
  if (std::isinf(truth) || truth == 0) return result == truth ? 0 : wrong;
  const long double overflow = std::ldexp(1.0L, limits::max_exponent);
  const long double distance = std::min<long double>(std::abs(result), overflow) - std::min(std::abs(truth), overflow);
  const int exponent = std::clamp(std::ilogb(truth), limits::min_exponent - 1, limits::max_exponent - 1);
  return std::ldexp(std::abs(distance), limits::digits - 1 - exponent);
}

/// The error of an exact function, in the terms that it promises.
template <std::floating_point T>
long double exact_error(opcode function, T x, T y, T result) {
  const long double truth = true_value(function, x, y);
  if (function == opcode::lgamma && x < -2 && std::abs(truth) < 1)
    return std::abs(result - truth) / std::numeric_limits<T>::epsilon();
  const long double error = ulps(result, truth);
  const bool must_match = function == opcode::fmod || function == opcode::remainder;
  return must_match && error > 0 ? std::numeric_limits<long double>::infinity() : error;
}

/// Both signs of every kind of value that <cmath> treats apart, in either operand.
template <std::floating_point T>
std::vector<T> special_values() {
  using limits = std::numeric_limits<T>;
  const T even = 2 / limits::epsilon();  // from here up, every float is even
  std::vector<T> values{0, limits::denorm_min(), limits::min(), limits::max(), limits::infinity(), limits::quiet_NaN()};
  values.insert(values.end(), {T{0.5}, 1 - 1 / even, 1, 1 + 2 / even, T{1.5}, 2, T{2.5}, 3, 4, 1001});
  values.insert(values.end(), {even / 2 - T{0.5}, even / 2 + 1, even - 1, even, even + 2, T{0x1p31}, T{0x1p64}});
  for (const T each : std::vector<T>(values)) values.push_back(-each);
  return values;
}

/// Collects the inputs for `math_cases`. The engine's output is fixed by the standard, so every run has the same ones.
template <std::floating_point T>
class case_collector {
 public:
  explicit case_collector(int density) : density_(density) {}

  math_inputs<T> collect(opcode function) && {
    if (function == opcode::pow) powers();
    else if (weft::detail::arity_of(function) == 2) pairs();
    else whole_domain();
    switch (function) {
      case opcode::exp:
      case opcode::expm1:
      case opcode::sinh:
      case opcode::cosh: exponentials(); break;
      case opcode::exp2: sweep(least_exponent - 2, limits::max_exponent + 1); break;
      case opcode::log:
      case opcode::log2:
      case opcode::log10: logarithms(); break;
      case opcode::sin:
      case opcode::cos:
      case opcode::tan: waves(); break;
      case opcode::log1p:
      case opcode::asin:
      case opcode::acos:
      case opcode::acosh:
      case opcode::atanh: beside(1); break;
      case opcode::tanh: sweep(-21, 21); break;
      case opcode::erf: sweep(-7, 7); break;
      case opcode::erfc: sweep(-6, sizeof(T) == 4 ? 11 : 28); break;
      case opcode::tgamma:
      case opcode::lgamma: gammas(); break;
      default: break;
    }
    return std::move(inputs_);
  }

 private:
  using limits = std::numeric_limits<T>;
  static constexpr int least_exponent = limits::min_exponent - limits::digits;
  static constexpr long double ln2 = std::numbers::ln2_v<long double>;
  static constexpr long double half_pi = std::numbers::pi_v<long double> / 2;
  static constexpr long double vanishes = (least_exponent - 2) * ln2, overflows = (limits::max_exponent + 1) * ln2;

  long double uniform(long double low, long double high) {
    return low + (high - low) * std::ldexp(static_cast<long double>(engine_()), -64);
  }

  void add(long double x, long double y = 0) {
    inputs_.x.push_back(static_cast<T>(x));
    inputs_.y.push_back(static_cast<T>(y));
  }

  /// The float nearest to `x` and its two neighbours, with both signs.
  void around(long double x) {
    const T nearest = static_cast<T>(x);
    for (const T each : {std::nextafter(nearest, T{0}), nearest, std::nextafter(nearest, 2 * nearest)}) {
      add(each);
      add(-each);
    }
  }

  void sweep(long double low, long double high) {
    for (int i = 0; i < 2000 * density_; ++i) add(uniform(low, high));
  }

  void whole_domain() {
    for (const T each : special_values<T>()) add(each);
    for (int e = least_exponent; e < limits::max_exponent; ++e) {
      around(std::ldexp(1.0L, e));
      for (int i = 0; i < density_; ++i)
        for (const int sign : {1, -1}) add(sign * std::ldexp(uniform(1, 2), e));
    }
    sweep(-2, 2);
  }

  void exponentials() {
    sweep(vanishes, overflows);
    // Where the reduction changes its multiple, and where results become subnormal, 0 or infinite.
    for (int halves = 1; halves <= -2 * (least_exponent - 2); ++halves) around(halves * ln2 / 2);
  }

  /// Ever closer to `x` and to `-x`, from both sides.
  void beside(long double x) {
    for (int e = 0; e < limits::digits; ++e)
      for (const int sign : {1, -1}) add(sign * x + std::ldexp(uniform(-1, 1), -e));
  }

  void gammas() {
    const int reach = sizeof(T) == 4 ? 45 : 190;
    sweep(-reach, reach);
    sweep(-10, 10);
    for (int halves = 1; halves <= 2 * reach; ++halves) around(halves / 2.0L);
    for (int n = 1; n < 20; ++n) beside(n);
  }

  void pairs() {
    for (const T x : special_values<T>())
      for (const T y : special_values<T>()) add(x, y);
    const auto in_binade = [this](long double e) { return std::ldexp(uniform(-2, 2), static_cast<int>(e)); };
    for (int i = 0; i < density_; ++i) {
      for (int e = least_exponent; e < limits::max_exponent; ++e) {
        const long double x = in_binade(e);
        add(x, in_binade(uniform(least_exponent, limits::max_exponent)));
        add(x, in_binade(e - uniform(-4, limits::digits + 4)));
      }
      for (int k = 0; k < 1000; ++k) {
        const long double y = static_cast<T>(uniform(-4, 4));
        add(uniform(-4, 4), y);
        add(y * k / 2, y);  // at or beside a multiple, or a tie between two
      }
    }
  }

  void logarithms() {
    for (int e = least_exponent; e < limits::max_exponent; ++e)
      around(std::ldexp(std::numbers::sqrt2_v<long double>, e));
    for (int e = 1; e < limits::digits; ++e) add(1 + std::ldexp(uniform(-1, 1), -e));
  }

  void waves() {
    sweep(-100, 100);
    for (int k = 1; k < 100 * density_; ++k) around(k * half_pi);
    for (int e = 0; e < limits::max_exponent; ++e) around(nearest_to_a_zero(e));
    for (int e = 8; e < 48; ++e) around(std::round(std::ldexp(uniform(1, 2), e)) * half_pi);
  }

  /// A float below 2^(e + 1), on the grid of that binade, that is as near as any to a multiple of pi / 2: the worst
  /// case for a range reduction. This is Euclid's algorithm on the angles, with the true sine to measure them.
  static long double nearest_to_a_zero(int e) {
    const long double step = std::ldexp(1.0L, e + 1 - limits::digits);
    const auto angle = [step](long double steps) {
      const long double x = steps * step;
      const long double tangent = std::tan(x);
      return std::abs(std::atan(std::abs(tangent) > 1 ? 1 / tangent : tangent));
    };
    const long double most = std::ldexp(1.0L, limits::digits);
    long double before = 0, angle_before = half_pi, best = 1;
    for (;;) {
      const long double best_angle = angle(best);
      const long double next = before + best * std::floor(angle_before / best_angle);
      if (next >= most) return best * step;
      before = best;
      angle_before = best_angle;
      best = next;
    }
  }

  void powers() {
    for (const T x : special_values<T>())
      for (const T y : special_values<T>()) add(x, y);
    // An exponent that takes the result anywhere in its range, which magnifies the error of the logarithm most.
    const auto add_base = [this](long double base) {
      const long double x = static_cast<T>(base);
      const long double y = uniform(vanishes, overflows) / std::log(x);
      add(x, y);
      add(-x, std::round(y));
    };
    for (int i = 0; i < density_; ++i) {
      for (int e = least_exponent; e < limits::max_exponent; ++e) add_base(std::ldexp(uniform(1, 2), e));
      for (int e = 1; e < limits::digits; ++e) add_base(1 + std::ldexp(uniform(-1, 1), -e));
      for (int k = 0; k < 1000; ++k) add_base(uniform(0.5, 2));
      for (int k = 0; k < 1000; ++k) add(uniform(0, 10), uniform(-10, 10));
    }
  }

  int density_;
  std::mt19937_64 engine_;  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  math_inputs<T> inputs_;
};

/// The special values, every binade with both signs, and the places that are hard for `function`: some thousands of
/// rows for float and some tens of thousands for double. The random ones grow in number with `density`.
template <std::floating_point T>
math_inputs<T> math_cases(opcode function, int density = 1) {
  return case_collector<T>(density).collect(function);
}
}  // namespace tests
