#include <cstdint>
#include <tuple>

#include "../support/selection.hpp"

using namespace tests;
using std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t;

namespace {
constexpr auto relations = [](auto a, auto b) { return std::tuple{a == b, a != b, a<b, a> b, a <= b, a >= b}; };
}  // namespace

TEST_CASE("uint8 and int8 compare by value") {
  std::vector<uint8_t> bytes(is_oclgrind() ? 0 : 256);
  std::iota(bytes.begin(), bytes.end(), 0);
  const auto [left, right] = crossed(bytes.empty() ? edges<uint8_t>() : bytes, edges<int8_t>());
  check_select(relations, left, right);
}

TEST_CASE("signed and unsigned compare by value") { check_on_edges<int32_t, uint64_t>(relations); }

TEST_CASE("narrow columns compare in their own lanes") {
  check_on_edges<int16_t, int16_t>([](auto a, auto b) {
    const auto narrow = [](auto x, auto y) { return (x < y) + 2 * (x == y) + min(x, y) * 4 + (max(x, y) << 16); };
    return std::tuple{narrow(a, b), narrow(cast<uint16_t>(a), cast<uint16_t>(b)),
                      narrow(cast<int8_t>(a), cast<int8_t>(b)), narrow(cast<uint8_t>(a), cast<uint8_t>(b))};
  });
}

TEST_CASE("a narrow column compares with a constant that it cannot hold") {
  check_on_edges<uint8_t, float>([](auto byte, auto x) {
    return std::tuple{byte<256, byte> - 1,
                      byte == 256,
                      byte != -1,
                      byte >= 255LL,
                      300U <= byte,
                      byte < 0.5,
                      x < 0.1,
                      x <= 0.1,
                      x == 0.1,
                      x == 0.5,
                      0.1 < x,
                      x >= 1e300,
                      x > 1e-300};
  });
}

TEST_CASE("a narrow column compares with any captured bound") {
  const auto [numbers, reals] = crossed(edges<int16_t>(), edges<float>());
  const auto integer_bounds = edges<int64_t>();
  const auto real_bounds = edges<double>();
  for (std::size_t i = 0; i < real_bounds.size(); i += is_oclgrind() ? 23U : 1U) {
    const int64_t bound = integer_bounds[i % integer_bounds.size()];
    const double limit = real_bounds[i];
    INFO(bound, " and ", limit);
    check_select(
        [=](auto n, auto x) {
          return std::tuple{n < bound,  n <= bound, n == bound, n > static_cast<uint64_t>(bound), x < limit, x <= limit,
                            x == limit, x > limit,  x >= limit};
        },
        numbers, reals);
  }
}
