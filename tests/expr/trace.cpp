// When a lambda runs, and what becomes of the values that it reads.
#include <array>
#include <utility>

#include "../support/selection.hpp"

using namespace tests;
using ints = std::vector<int>;

namespace {
int global_offset = 0;

/// Newton's steps towards a square root. Each uses the last twice, so without `let` the tree would double.
template <int Steps>
constexpr auto refine(auto guess) {
  if constexpr (Steps == 0) return guess;
  else return weft::let(refine<Steps - 1>(guess), [](auto x) { return 0.5F * (x + 2 / x); });
}
}  // namespace

TEST_CASE("a lambda that reads a global sees its value when the stage is added") {
  const auto shifted = [] { return weft::iota(3).select([](auto x) { return x + global_offset; }); };
  global_offset = 10;
  const auto earlier = shifted();
  global_offset = 20;
  CHECK(shifted().to_vector() == ints{20, 21, 22});
  CHECK(earlier.to_vector() == ints{10, 11, 12});
}

TEST_CASE("a lambda runs once, and its captures are read then") {
  int calls = 0, offset = 10;
  const auto rows = weft::iota(3).select([&](auto x) { return ++calls, x + offset; });
  offset = 20;
  CHECK(rows.to_vector() == ints{10, 11, 12});
  CHECK(rows.to_vector() == ints{10, 11, 12});
  CHECK(calls == 1);
}

TEST_CASE("expressions of one shape keep their own operands") {
  const weft::buffer<int> d{2, 3}, e{5, 7};
  CHECK(weft::from(d, e).select([](auto x, auto y) { return x * y - y; }).to_vector() == ints{5, 14});
  CHECK(weft::from(d, e).select([](auto x, auto y) { return x * y - x; }).to_vector() == ints{8, 18});
  CHECK(weft::from(d * e - e).to_vector() == ints{5, 14});
  CHECK(weft::from(d * e - d).to_vector() == ints{8, 18});
}

TEST_CASE("let shares a value, and nests") {
  const float offset = 3;
  const auto rows = weft::from(std::vector{1.0F, 9.0F}).select([=](auto x) {
    return weft::let(x + offset, [=](auto outer) {
      return std::tuple{weft::let(outer * offset, [=](auto inner) { return inner * inner - outer; }),
                        refine<14>(outer)};
    });
  });
  const auto [differences, roots] = rows.to_buffer();
  CHECK(same_rows(differences.read(), std::vector{140.0F, 1'284.0F}));
  for (const float root : roots.read()) CHECK(root == doctest::Approx(std::sqrt(2)).epsilon(1e-6));
}

TEST_CASE("captured values of every size arrive whole, even when there are more than 64") {
  const auto check = []<std::size_t... Is>(std::index_sequence<Is...>) {
    const auto weights = random_values<std::int16_t>(sizeof...(Is), 1);
    const auto words = random_values<std::uint64_t>(2, 2);
    const bool flag = true;
    const std::int8_t byte = -3;
    const float tiny = -1e-40F;
    const double third = 1.0 / 3;
    check_select(
        [&](auto x) {
          return std::tuple{(x ^ ... ^ weights[Is]), if_else(flag && x > 0, byte, x), x * words[0], x * tiny,
                            x * third};
        },
        edges<std::int16_t>());
  };
  check(std::make_index_sequence<1>{});
  check(std::make_index_sequence<66>{});
}

TEST_CASE("view reads tables of any width, by indices of any width") {
  const auto bytes = random_values<std::int8_t>(256, 1);
  const auto indices = random_values<std::uint8_t>(333, 2);
  const weft::buffer<float> reals(random_values<float>(256, 3));
  const auto rows = weft::from(indices).select(
      [a = weft::view(bytes), b = weft::view(reals), c = weft::view(std::vector{false, true})](auto i) {
        return std::tuple{a[i], b[a[i] + 128], b[i + 0LL], c[i > 9], a[a.size() - 1]};
      });
  std::vector<std::tuple<std::int8_t, float, float, bool, std::int8_t>> wanted;
  for (const std::uint8_t i : indices)
    wanted.emplace_back(bytes[i], reals.read()[to_bits(bytes[i] + 128)], reals.read()[i], i > 9, bytes.back());
  on_each_level([&] { CHECK((rows.to_vector() == wanted)); });
}
