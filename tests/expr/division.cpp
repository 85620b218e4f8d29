// A divisor that is the same on every row becomes a multiplication, by a route of its own for each kind.
#include <cstdint>
#include <limits>
#include <tuple>

#include "../support/selection.hpp"

using namespace tests;
using std::int32_t, std::uint32_t, std::int64_t, std::uint64_t;

namespace {
template <class T>
std::vector<T> dividends() {
  std::vector<T> values = random_values<T>(150, 1);
  for (const T each : edges<T>()) values.push_back(each);
  return values;
}
}  // namespace

TEST_CASE_TEMPLATE("division by a constant", T, int32_t, int64_t) {
  using U = std::make_unsigned_t<T>;
  check_select(
      [](auto x) {
        return std::tuple{x / 7,    x % -10,   x / 8,
                          x / -1,   x % -1,    x / std::numeric_limits<T>::min(),
                          x / U{7}, x % U{16}, x / (std::numeric_limits<U>::max() - 1)};
      },
      dividends<T>());
}

TEST_CASE("division by a captured value") {
  const auto values = dividends<int64_t>();
  for (const int64_t wide : edges<int64_t>()) {
    const int32_t narrow = static_cast<int32_t>(wide) != 0 ? static_cast<int32_t>(wide) : 3;
    if (wide == 0) continue;
    INFO(wide);
    check_select(
        [=](auto x) {
          return std::tuple{cast<int32_t>(x) / narrow, cast<int32_t>(x) % narrow,
                            cast<uint32_t>(x) / static_cast<uint32_t>(narrow), x / wide,
                            x % static_cast<uint64_t>(wide)};
        },
        values);
  }
}
