#include <cstdint>
#include <tuple>

#include "../support/selection.hpp"

using namespace tests;
using std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t;

namespace {
constexpr auto integer_operations = [](auto a, auto b) {
  const auto divisor = if_else(b == 0, cast<typename decltype(b)::value_type>(!b), b);
  return std::tuple{a + b,  a - b, a * b, a / divisor, a % divisor, a & b,     a | b,     a ^ b, a << b,
                    a >> b, -a,    ~a,    abs(a),      popcount(a), min(a, b), max(a, b), a < b, a == b};
};
}  // namespace

TEST_CASE_TEMPLATE("integer operators wrap, and mask their shifts", T, int32_t, uint32_t, int64_t, uint64_t) {
  check_on_edges<T, T>(integer_operations);
}

TEST_CASE("narrow integers are promoted") { check_on_edges<int8_t, uint16_t>(integer_operations); }

TEST_CASE_TEMPLATE("float operators and exact functions follow IEEE 754", T, float, double) {
  check_on_edges<T, T>([](auto a, auto b) {
    return std::tuple{a + b,     a - b,           a * b,    a / b,       -a,        abs(a),        floor(a),
                      ceil(a),   round(a),        trunc(a), sqrt(a),     a * a - b, fma(a, a, -b), min(a, b),
                      max(a, b), clamp(a, -1, 0), isnan(a), isfinite(a), a < b,     a <= b,        a != b};
  });
}

TEST_CASE("mixed operands take the usual conversions") {
  check_on_edges<int32_t, float>([](auto n, auto x) {
    return std::tuple{n + x,  x * 2.0, n + 1U,     n * 3LL, n >> 35LL,
                      1 << n, n <= x,  min(n, 7U), sqrt(n), if_else(n, x, n)};
  });
}

TEST_CASE("logical operators take any number, and bools do arithmetic") {
  check_on_edges<bool, double>([](auto p, auto x) {
    const auto q = x > 0;
    return std::tuple{p && x, p || x, !x, !p, +p, -p, ~p, p + q, p ^ q, p == q, p < q, min(p, q), if_else(p, q, !q),
                      p * x};
  });
}
