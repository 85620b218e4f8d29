// The accuracy of the routines is checked on their tables. Here, every back end must give those tables' bits.
#include <weft/check/routines.hpp>

#include "../support/math_cases.hpp"
#include "../support/selection.hpp"

using namespace tests;

namespace {
constexpr auto each_function = [](auto a, auto b, auto c, auto d, auto e, auto f, auto g, auto exponent) {
  return std::tuple{exp(a), log(b), pow(c, exponent), sin(d), cos(e), tanh(f), erf(g)};
};

template <class T>
struct math_columns {
  /// `rows` of each function's own cases, spread evenly over them.
  explicit math_columns(std::size_t rows) {
    for (const opcode function : math_functions) {
      const auto cases = math_cases<T>(function);
      std::vector<T>& column = x.emplace_back();
      for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t i = rows < cases.x.size() ? row * cases.x.size() / rows : row % cases.x.size();
        column.push_back(cases.x[i]);
        if (function == opcode::pow) y.push_back(cases.y[i]);
      }
    }
  }

  [[nodiscard]] std::vector<column> computed(auto options) const {
    const auto rows = weft::from(x[0], x[1], x[2], x[3], x[4], x[5], x[6], y).select(each_function).with(options);
    return std::apply([](const auto&... each) { return std::vector{column_of(each.read())...}; }, rows.to_buffer());
  }

  std::vector<std::vector<T>> x;
  std::vector<T> y;
};

template <class T>
void check_same_bits(std::size_t rows) {
  const math_columns<T> inputs(rows);
  std::vector<column> wanted, shown{column_of(inputs.y)};
  for (std::size_t k = 0; k < std::size(math_functions); ++k) {
    column& results = wanted.emplace_back();
    shown.push_back(column_of(inputs.x[k]));
    for (std::size_t row = 0; row < rows; ++row)
      results.values.push_back(weft::detail::check::call_routine(math_functions[k], scalar_of<T>,
                                                                 to_bits(inputs.x[k][row]), to_bits(inputs.y[row]), 0));
  }
  on_each_level(
      [&] { CHECK(differences(inputs.computed(weft::detail::options<false, false>{}), wanted, shown) == ""); });
}
}  // namespace

TEST_CASE_TEMPLATE("math functions give the interpreter's bits", T, float, double) { check_same_bits<T>(1'001); }

TEST_CASE_TEMPLATE("math functions give the interpreter's bits on every case" * large(), T, float, double) {
  std::size_t rows = 0;
  for (const opcode each : math_functions) rows = std::max(rows, math_cases<T>(each).x.size());
  check_same_bits<T>(rows);
}

TEST_CASE("fast_math is close on ordinary arguments") {
  math_columns<float> inputs(1'001);
  const auto units = random_values<float>(1'001, 1);
  for (std::size_t row = 0; row < units.size(); ++row) {
    for (std::size_t k = 0; k < inputs.x.size(); ++k) {
      const bool positive = math_functions[k] == opcode::log || math_functions[k] == opcode::pow;
      inputs.x[k][row] = positive ? std::exp2(5 * units[row]) : 10 * units[row];
    }
    inputs.y[row] = 4 * units[units.size() - 1 - row];
  }
  on_each_level([&] {
    const std::vector<column> got = inputs.computed(weft::fast_math);
    for (std::size_t k = 0; k < got.size(); ++k) {
      std::size_t wrong = 0;
      for (std::size_t row = 0; row < units.size(); ++row) {
        const long double truth = true_value(math_functions[k], inputs.x[k][row], inputs.y[row]);
        const long double error = std::abs(from_bits<float>(got[k].values[row]) - truth);
        wrong += error <= 1e-5L * std::max(1.0L, std::abs(truth)) ? 0U : 1U;
      }
      INFO(std::string(describe(math_functions[k]).name));
      CHECK(wrong == 0);
    }
  });
}

TEST_CASE("fast_math's rsqrt is close for every normal float, and keeps the special values" * cpu_only()) {
  std::vector<float> inputs{0.0F, -0.0F, INFINITY, -1.0F, NAN};
  const std::size_t special = inputs.size();
  for (bits code = 0x0080'0000; code < 0x7F80'0000; code += 99'991) inputs.push_back(from_bits<float>(code));
  const auto roots = weft::from(inputs).select([](auto x) { return weft::rsqrt(x); }).with(weft::fast_math);
  on_each_level([&] {
    const std::vector<float> got = roots.to_vector();
    CHECK(got[0] == INFINITY);
    CHECK(got[1] == -INFINITY);
    CHECK(got[2] == 0);
    CHECK(std::isnan(got[3]));
    CHECK(std::isnan(got[4]));
    std::size_t wrong = 0;
    for (std::size_t i = special; i < inputs.size(); ++i)
      wrong += std::abs(got[i] * std::sqrt(double{inputs[i]}) - 1) < 1e-6 ? 0U : 1U;
    CHECK(wrong == 0);
  });
}
