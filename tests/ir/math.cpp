#include <weft/core/meaning.hpp>
#include <weft/ir/math/routines.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <utility>
#include <vector>

#include "../support/harness.hpp"
#include "../support/math_cases.hpp"

namespace {
using namespace weft::detail;
using ir::precision;
using tests::cpu_only;
using tests::math_cases;
using tests::math_functions;
using tests::true_value;
using tests::ulps;

constexpr int density = 4;

/// Whether a primitive may be applied to these operands, by the rules in core/operation.hpp.
bool allowed(opcode op, scalar to, scalar from, bits a, bits b) {
  const bool logical = op >= opcode::bit_and && op <= opcode::bit_not;
  if (op == opcode::select) return to != scalar::boolean;
  if (logical) return !is_float(from) && (from == scalar::boolean || size_of(from) >= 4);
  if (size_of(from) < 4) return false;
  switch (op) {
    case opcode::convert: {
      if (!is_float(from) || is_float(to)) return to != scalar::boolean;
      const long double x = from == scalar::f32 ? from_bits<float>(a) : from_bits<double>(a);
      return x > static_cast<long double>(static_cast<std::int64_t>(lowest(to))) - 1 &&
             x < static_cast<long double>(highest(to)) + 1;
    }
    case opcode::reinterpret: return size_of(to) == size_of(from);
    case opcode::shift_left:
    case opcode::shift_right: return is_integer(from) && b < width_of(from);
    case opcode::multiply_high:
    case opcode::popcount: return is_integer(from) && !is_signed(from);
    case opcode::divide: return is_float(from) || (b != 0 && b != ~bits{0});
    default: return true;
  }
}

/// Runs the tables as a vector would: a rare operation's table runs on every value, needed or not.
template <std::floating_point T>
class machine {
 public:
  explicit machine(precision mode, bool fuses = false) : mode_(mode), fuses_(fuses) {}

  T operator()(opcode function, T x, T y = 0) { return from_bits<T>(run(function, to_bits(x), to_bits(y))); }

  [[nodiscard]] int broken_preconditions() const { return broken_; }

 private:
  bits run(opcode function, bits x, bits y) {
    ir::table& code = tables_[function];
    if (code.empty()) code = ir::routine(function, scalar_of<T>, mode_);
    std::vector<bits> values(code.size());
    for (std::size_t i = 0; i < code.size(); ++i) {
      const ir::instruction& each = code[i];
      const auto [a, b, c] = each.operands;
      switch (kind_of(each.op)) {
        case category::leaf:
          values[i] = each.op == opcode::constant ? each.immediate : each.immediate == 0 ? x : y;
          break;
        case category::routine: values[i] = run(each.op, values[a], values[b]); break;
        case category::rare:
          values[i] = meaning(opcode::select, each.type, scalar::boolean, values[a], run(each.op, values[b], values[c]),
                              values[c]);
          break;
        default: values[i] = primitive(code, each, values);
      }
    }
    return values.back();
  }

  bits primitive(const ir::table& code, const ir::instruction& each, const std::vector<bits>& values) {
    const auto [a, b, c] = each.operands;
    if (!allowed(each.op, each.type, code[a].type, values[a], values[b])) {
      ++broken_;
      return 0;
    }
    if (fuses_ && each.op == opcode::add && is_float(each.type))
      for (const auto& [product, addend] : {std::pair{a, b}, std::pair{b, a}})
        if (code[product].op == opcode::multiply)
          return meaning(opcode::fma, each.type, each.type, values[code[product].operands[0]],
                         values[code[product].operands[1]], values[addend]);
    return meaning(each.op, each.type, code[a].type, values[a], values[b], values[c]);
  }

  precision mode_;
  bool fuses_;
  int broken_ = 0;
  std::map<opcode, ir::table> tables_;
};

/// The error of a fast function, in the terms that it promises.
template <std::floating_point T>
long double fast_error(opcode function, T x, T y, T result) {
  using limits = std::numeric_limits<T>;
  constexpr long double wrong = std::numeric_limits<long double>::infinity();
  const bool flushes = (function == opcode::log || function == opcode::pow) && std::fpclassify(x) == FP_SUBNORMAL;
  if (flushes && x < 0) return 0;  // may count as negative or as -0
  const long double truth = true_value(function, flushes ? 0 : x, y);
  if (std::isnan(truth) || std::isnan(result)) return std::isnan(truth) && std::isnan(result) ? 0 : wrong;
  if (std::isinf(truth) || truth == 0) return result == truth ? 0 : wrong;
  if (function == opcode::sin || function == opcode::cos) return std::abs(result - truth);

  const long double tiny = 1.5L * limits::min();
  if (std::abs(truth) < tiny) return std::abs(result) <= tiny ? 0 : wrong;
  const auto capped = [](long double v) { return std::clamp<long double>(v, limits::lowest(), limits::max()); };
  const long double relative = std::abs(capped(result) / capped(truth) - 1);
  return function == opcode::pow ? relative / (1 + std::abs(std::log(std::abs(capped(truth))))) : relative;
}

/// Checks the greatest `error(x, y, result)` over all the cases of each function, and the primitives' preconditions.
template <std::floating_point T>
void check_worst(machine<T> run, const auto& functions, long double limit, auto error) {
  for (const opcode function : functions) {
    const auto [xs, ys] = math_cases<T>(function, density);
    long double worst = 0;
    std::size_t where = 0;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const long double each = error(function, xs[i], ys[i], run(function, xs[i], ys[i]));
      if (each <= worst || std::isnan(worst)) continue;
      worst = each;
      where = i;
    }
    const doctest::String name = describe(function).name;
    const T x = xs[where];
    const T y = ys[where];
    INFO(name, " at ", x, ", ", y, ", which is case ", where);
    CHECK(worst <= limit);
    CHECK(run.broken_preconditions() == 0);
  }
}

template <opcode Function, scalar Type, precision Mode>
constexpr bool portable = [] {
  const ir::table code = ir::routine(Function, Type, Mode);
  return (Type == scalar::f64 || !ir::uses_type(code, scalar::f64)) &&
         (Mode == precision::exact || !ir::contains(code, opcode::fma));
}();

template <opcode... Functions>
constexpr bool all_portable =
    ((portable<Functions, scalar::f32, precision::exact> && portable<Functions, scalar::f32, precision::fast> &&
      portable<Functions, scalar::f64, precision::exact> && portable<Functions, scalar::f64, precision::fast>) &&
     ...);

static_assert(all_portable<opcode::exp, opcode::log, opcode::pow, opcode::sin, opcode::cos, opcode::tanh, opcode::erf,
                           opcode::sin_far, opcode::cos_far>,
              "Each table is a constant, with no f64 in a function of f32 and no fma in a fast one.");
}  // namespace

TEST_CASE("the ulp measure counts steps, and rejects a wrong special value") {
  using limits = std::numeric_limits<float>;
  CHECK(ulps(1 + 3 * limits::epsilon(), 1) == 3);
  CHECK(ulps(3 * limits::denorm_min(), limits::denorm_min()) == 2);
  CHECK(ulps(limits::infinity(), limits::max()) == 1);
  CHECK(std::isinf(ulps(0.0F, -0.0L)));
  CHECK(std::isinf(ulps(limits::max(), limits::infinity())));
  CHECK(std::isinf(ulps(1.0F, limits::quiet_NaN())));
}

TEST_CASE("the cases for sin hold the double that is nearest to a multiple of pi / 2") {
  const auto xs = math_cases<double>(opcode::sin).x;
  CHECK(std::ranges::count(xs, std::ldexp(6381956970095103.0, 797)) > 0);
}

TEST_CASE_TEMPLATE("exact math functions are within 3.5 ulp, with the special values of <cmath>" * cpu_only(), T, float,
                   double) {
  check_worst(machine<T>(precision::exact), tests::all_math_functions(), 3.5L, tests::exact_error<T>);
}

TEST_CASE("no function of float needs double, and those that say so have a fast form") {
  for (const opcode function : tests::all_math_functions()) {
    INFO(doctest::String(describe(function).name));
    const ir::table exact = ir::routine(function, scalar::f32, precision::exact);
    CHECK(!ir::uses_type(exact, scalar::f64));
    CHECK(ir::has_fast_form(function) == (exact != ir::routine(function, scalar::f32, precision::fast)));
    CHECK(ir::has_fast_form(function) == (std::ranges::count(math_functions, function) == 1));
  }
  for (const opcode far : {opcode::tan_far, opcode::fmod_far})
    CHECK(!ir::uses_type(ir::routine(far, scalar::f32, precision::exact), scalar::f64));
}

TEST_CASE_TEMPLATE("fast math functions keep their bound, fused or not", T, float, double) {
  for (const bool fuses : {false, true}) {
    CAPTURE(fuses);
    check_worst(machine<T>(precision::fast, fuses), math_functions, sizeof(T) == 4 ? 1.5e-6L : 1e-13L, fast_error<T>);
  }
}

TEST_CASE_TEMPLATE("math functions give the round values that people expect", T, float, double) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  for (machine<T> run :
       {machine<T>(precision::exact), machine<T>(precision::fast), machine<T>(precision::fast, true)}) {
    CHECK(run(opcode::exp, 0) == 1);
    CHECK(run(opcode::exp, -1000) == 0);
    CHECK(run(opcode::exp, 1000) == infinity);
    CHECK(run(opcode::log, 1) == 0);
    CHECK(run(opcode::cos, 0) == 1);
    for (const opcode function : {opcode::tanh, opcode::erf})
      for (const T x : {T{20}, T{1e30F}, infinity}) {
        CHECK(run(function, x) == 1);
        CHECK(run(function, -x) == -1);
      }
  }
}

TEST_CASE_TEMPLATE("the rest of <cmath> gives a whole number exactly where the type holds it", T, float, double) {
  using limits = std::numeric_limits<T>;
  const T all_whole = 2 / limits::epsilon();
  machine<T> run(precision::exact);
  int inexact = 0;
  const auto expect = [&](T got, T wanted) { inexact += got == wanted ? 0 : 1; };
  for (int e = limits::min_exponent - limits::digits; e < limits::max_exponent; ++e) {
    expect(run(opcode::exp2, static_cast<T>(e)), std::ldexp(T{1}, e));
    expect(run(opcode::log2, std::ldexp(T{1}, e)), static_cast<T>(e));
  }
  for (T n = 0, power = 1; power < all_whole; ++n, power *= 10) expect(run(opcode::log10, power), n);
  for (T n = 1, factorial = 1; factorial < all_whole; factorial *= n++) expect(run(opcode::tgamma, n), factorial);
  for (T n = 1; n <= 256; ++n) {
    expect(run(opcode::cbrt, n * n * n), n);
    expect(run(opcode::hypot, 3 * n, 4 * n), 5 * n);
  }
  CHECK(inexact == 0);
  CHECK(run(opcode::cosh, 0) == 1);
  CHECK(run(opcode::erfc, 0) == 1);
  CHECK(run(opcode::erfc, -limits::infinity()) == 2);
  CHECK(run(opcode::expm1, -limits::infinity()) == -1);
}

TEST_CASE_TEMPLATE("the inverse functions give the nearest floats to the fractions of pi", T, float, double) {
  constexpr T pi = std::numbers::pi_v<T>;
  constexpr T infinity = std::numeric_limits<T>::infinity();
  machine<T> run(precision::exact);
  CHECK(run(opcode::acos, -1) == pi);
  CHECK(run(opcode::acos, 0) == pi / 2);
  CHECK(run(opcode::asin, 1) == pi / 2);
  CHECK(run(opcode::atan, 1) == pi / 4);
  CHECK(run(opcode::atan, infinity) == pi / 2);
  CHECK(run(opcode::atan2, 0, -1) == pi);
  CHECK(run(opcode::atan2, -1, 0) == -pi / 2);
  CHECK(run(opcode::atan2, infinity, infinity) == pi / 4);
}

TEST_CASE_TEMPLATE("exact sin, cos, tanh and erf never pass 1", T, float, double) {
  machine<T> run(precision::exact);
  for (const opcode function : {opcode::sin, opcode::cos, opcode::tanh, opcode::erf})
    CHECK(std::ranges::none_of(math_cases<T>(function).x, [&](T x) { return std::abs(run(function, x)) > 1; }));
}

TEST_CASE_TEMPLATE("exact pow gives a small integer power exactly where the type holds it", T, float, double) {
  machine<T> run(precision::exact);
  int inexact = 0;
  for (int base = 2; base <= 1000; ++base) {
    const auto x = static_cast<T>(base);
    T power = x;
    for (int n = 1; power < 2 / std::numeric_limits<T>::epsilon(); ++n, power *= x)
      inexact += run(opcode::pow, x, static_cast<T>(n)) == power ? 0 : 1;
  }
  CHECK(inexact == 0);
}
