// The public functions against their namesakes in the standard library. Drivers run them all; the CPU's loop, which
// must be compiled, runs those that use its parts in a way that no other table does.
#include <bit>

#include "../support/lowered.hpp"
#include "../support/math_cases.hpp"

using namespace tests;

namespace {
// Each name is weft's for an expression, by its namespace, and the standard library's for a number.
constexpr auto exact_functions = [](auto a, auto b) {
  using namespace std;
  return tuple{copysign(a, b), fdim(a, b), nextafter(a, b), fmod(a, b),  remainder(a, b), nearbyint(a),
               logb(a),        ilogb(a),   isinf(a),        isnormal(a), signbit(a)};
};

/// <cmath> leaves an integer unspecified if it does not fit.
constexpr auto further_functions = [](auto a, auto b) {
  using namespace std;
  const auto modest = fmin(fmax(a, -1e15), 1e15);
  return tuple{fabs(a),        rint(a),       lround(modest), llround(modest),  lrint(modest),
               llrint(modest), scalbn(a, -3), fpclassify(a),  isunordered(a, b)};
};

constexpr auto rounded_functions = [](auto x, auto y) {
  using namespace std;
  return tuple{tan(x),   asin(x), acos(x),  atan(x),  sinh(x), cosh(x), asinh(x),  acosh(x),  atanh(x),    exp2(x),
               expm1(x), log2(x), log10(x), log1p(x), cbrt(x), erfc(x), tgamma(x), lgamma(x), atan2(x, y), hypot(x, y)};
};

constexpr auto own_float_functions = [](auto a, auto b) {
  return std::tuple_cat(
      std::tuple{fmin(a, b), fmax(a, b), rsqrt(a), sign(a), step(a, b), mix(a, 3.0F, b), smoothstep(-1.0F, a, b)},
      frexp(a), modf(a));
};

template <class T>
auto own_float_reference(T a, T b) {
  // <cmath> leaves open which of two zeros is the lesser, and the exponent of an infinity.
  const T least = a == b && std::signbit(a) ? a : a == b ? b : std::fmin(a, b);
  const T most = a == b && std::signbit(a) ? b : a == b ? a : std::fmax(a, b);
  int exponent = 0;
  const T fraction = std::frexp(a, &exponent);
  T whole = 0;
  const T part = std::modf(a, &whole);
  // Through memory, so that no compiler fuses a product.
  const volatile T first = a * (1 - b), second = 3 * b;
  const T t = std::clamp<T>((b + 1) / (a + 1), 0, 1);
  return std::tuple{least,
                    most,
                    1 / std::sqrt(a),
                    a > 0   ? T{1}
                    : a < 0 ? T{-1}
                            : a,
                    b < a ? T{0} : T{1},
                    first + second,
                    t * t * (3 - 2 * t),
                    fraction,
                    std::isfinite(a) ? exponent : 0,
                    part,
                    whole};
}

constexpr auto word_functions = [](auto a, auto b) {
  return std::tuple{countl_zero(a), countr_zero(a), rotl(a, b), rotr(a, b),
                    rotl(a, -3),    mul_hi(a, b),   sign(a),    ldexp(0x1.8p-140F, a)};
};

template <class T>
auto word_reference(T a, T b) {
  const auto word = static_cast<std::make_unsigned_t<T>>(a);
  const int count = static_cast<int>(b % 64);
  const auto product = static_cast<weft::detail::uint128>(a) * static_cast<weft::detail::uint128>(b);
  const int exponent = static_cast<int>(std::clamp<long double>(a, -9999, 9999));
  return std::tuple{std::countl_zero(word),
                    std::countr_zero(word),
                    static_cast<T>(std::rotl(word, count)),
                    static_cast<T>(std::rotr(word, count)),
                    static_cast<T>(std::rotl(word, -3)),
                    static_cast<T>(product >> 8 * sizeof(T)),
                    static_cast<decltype(+a)>(a > 0    ? 1
                                              : a == 0 ? 0
                                                       : -1),
                    std::ldexp(0x1.8p-140F, exponent)};
}

/// The special values, and then a sample of the hard cases of the functions that have most branches.
template <class T>
std::vector<column> hard_columns() {
  constexpr std::size_t rows_each = 150;
  auto [x, y] = crossed(special_values<T>(), std::vector<T>{0, -3});
  for (const opcode function : {opcode::tan, opcode::asin, opcode::tgamma, opcode::fmod}) {
    const math_inputs<T> cases = math_cases<T>(function);
    for (std::size_t i = 0; i < cases.x.size(); i += cases.x.size() / rows_each) {
      x.push_back(cases.x[i]);
      y.push_back(cases.y[i]);
    }
  }
  return {column_of(x), column_of(y)};
}

/// The greatest error of any of `rounded_functions`, from -3 to 3 and as a share of the result or of 1.
template <class T>
long double worst_error(ir::precision mode) {
  std::vector<T> x = random_values<T>(200, 1);
  const std::vector<T> y = random_values<T>(x.size(), 2);
  for (T& each : x) each *= 3;
  const std::vector<column> got =
      stored_by(table_of<T, T>(rounded_functions), {column_of(x), column_of(y)}, weft::default_device(), mode);
  long double worst = 0;
  for (std::size_t row = 0; row < x.size(); ++row) {
    const auto truths =
        std::apply([](auto... each) { return std::vector{each...}; }, rounded_functions(1.0L * x[row], 1.0L * y[row]));
    for (std::size_t k = 0; k < truths.size(); ++k) {
      const T result = from_bits<T>(got[k].values[row]);
      if (got[k].type != scalar_of<T> || std::isnan(result) != std::isnan(truths[k])) return 1;
      worst = std::fmax(worst, std::abs(result - truths[k]) / std::max(1.0L, std::abs(truths[k])));
    }
  }
  return worst;
}

/// Checks the CPU's loop for `selector` against the interpreter.
template <class A, class B>
void check_loop(auto selector, const std::vector<column>& inputs, auto options) {
  std::vector<A> a;
  std::vector<B> b;
  for (const bits each : inputs[0].values) a.push_back(from_bits<A>(each));
  for (const bits each : inputs[1].values) b.push_back(from_bits<B>(each));
  const std::vector<column> wanted = stored_by(table_of<A, B>(selector), inputs);
  const auto rows = weft::from(a, b).select(selector).with(options);
  const auto erase = [](const auto&... each) { return std::vector<column>{column_of(each.read())...}; };
  on_each_level([&] { CHECK(differences(std::apply(erase, rows.to_buffer()), wanted, inputs) == ""); });
}
}  // namespace

TEST_CASE("the exact functions of <cmath> give its types and its bits") {
  check_lowered<float, float>(exact_functions, exact_functions);
  check_lowered<double, double>(exact_functions, exact_functions);
  check_lowered<std::int16_t, float>(exact_functions, exact_functions);
  check_lowered<float, float>(further_functions, further_functions);
  check_lowered<double, std::int16_t>(further_functions, further_functions);
  check_lowered<std::int16_t, float>(further_functions, further_functions);
}

TEST_CASE_TEMPLATE("the functions whose form is weft's own follow the manual", T, float, double) {
  check_lowered<T, T>(own_float_functions, own_float_reference<T>);
}

TEST_CASE_TEMPLATE("ldexp rounds once, to a subnormal too", T, float, double) {
  std::vector<int> exponents = edges<int>();
  for (int n = 0; n < 30; ++n) exponents.insert(exponents.end(), {-124 - n, -1020 - 2 * n, 250 + n, 2070 + n});
  const auto [x, n] = crossed(edges<T>(), exponents);
  std::vector<T> wanted;
  for (std::size_t row = 0; row < x.size(); ++row) wanted.push_back(std::ldexp(x[row], n[row]));
  const std::vector<column> inputs{column_of(x), column_of(n)};
  const ir::table code = table_of<T, int>([](auto a, auto b) { return ldexp(a, b); });
  CHECK(differences(stored_by(code, inputs), {column_of(wanted)}, inputs) == "");
}

TEST_CASE_TEMPLATE("the functions of bits work in each integer's own width", T, std::int8_t, std::uint8_t, std::int16_t,
                   std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
  check_lowered<T, T>(word_functions, word_reference<T>);
}

TEST_CASE("each rounded function is the one that <cmath> has by that name") {
  CHECK(worst_error<float>(ir::precision::exact) < 4 * std::numeric_limits<float>::epsilon());
}

TEST_CASE("fast_math finds each function on the platform" * drivers_only()) {
  CHECK(worst_error<float>(ir::precision::fast) < 1e-3);
  const ir::table code =
      table_of<float>([](auto x) { return std::tuple{rsqrt(x), fmod(x, 10.0F), remainder(x, 10.0F)}; });
  const std::vector<column> got =
      stored_by(code, {column_of(std::vector{16.0F})}, weft::default_device(), ir::precision::fast);
  CHECK(from_bits<float>(got[0].values[0]) == doctest::Approx(0.25));
  CHECK(from_bits<float>(got[1].values[0]) == doctest::Approx(6));
  CHECK(from_bits<float>(got[2].values[0]) == doctest::Approx(-4));
}

TEST_CASE_TEMPLATE("the rounded functions give the interpreter's bits" * drivers_only(), T, float, double) {
  const std::vector<column> inputs = hard_columns<T>();
  const ir::table code = table_of<T, T>(rounded_functions);
  CHECK(differences(stored_by(code, inputs), stored_by(code, inputs, weft::device("cpu")), inputs) == "");
}

TEST_CASE("the CPU's loop gives the interpreter's bits for the other functions, under fast_math too" * cpu_only()) {
  check_loop<float, float>(
      [](auto x, auto y) {
        return std::tuple{tan(x),
                          atan2(x, y),
                          asinh(x),
                          tgamma(x),
                          nextafter(x, y),
                          ilogb(x),
                          mul_hi(weft::bit_cast<int>(x), 1'000'003),
                          rotl(weft::cast<std::uint8_t>(x), 3)};
      },
      hard_columns<float>(), weft::fast_math);
  check_loop<double, double>(
      [](auto x, auto y) { return std::tuple{remainder(x, y), ldexp(x, ilogb(y)), nearbyint(x), signbit(y)}; },
      hard_columns<double>(), weft::detail::options<false, false>{});
}
