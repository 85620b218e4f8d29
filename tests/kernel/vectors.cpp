#include <weft/weft.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>

#include "../support/harness.hpp"

using namespace tests;
using weft::float2, weft::float3, weft::float4, weft::float3x3, weft::float4x4, weft::int2, weft::int3;

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && sizeof(weft::mat<double, 2, 3>) == 48);
static_assert(std::is_trivial_v<float4x4> && std::is_aggregate_v<float3> && weft::record<float3x3>);

// Components have the types that lone numbers have.
static_assert(std::same_as<decltype(float3{} * 2), float3> && std::same_as<decltype(2.0 * float3{}), weft::double3>);
static_assert(std::same_as<decltype(-weft::vec<std::uint8_t, 2>{}), int2>);
static_assert(std::same_as<decltype(weft::length(int2{})), double>);

static_assert(weft::normalize(float3{0, 3, -4}) == float3{0, 0.6F, -0.8F});

namespace {
struct particle {
  float3 position;
  std::uint8_t unlisted;
  weft::vec<std::int16_t, 2> cell;
};
WEFT_RECORD(particle, position, cell);

struct outcome {
  float3 vector;
  float3x3 matrix;
  float4 numbers;
};
WEFT_RECORD(outcome, vector, matrix, numbers);

/// One body for the host and for a kernel.
constexpr auto exercise(const auto& m, const auto& a, const auto& b) {
  const auto turned = weft::inverse(m + weft::identity<float3x3>) * weft::transpose(m) * 0.3F;
  const auto mixed = weft::cross(weft::normalize(a), b) * a + weft::clamp(-b, weft::abs(a), 0.5F) / 3 - a * m;
  return weft::make<outcome>(
      turned * mixed, turned,
      weft::make<float4>(weft::dot(a, b), weft::distance(a, b), weft::determinant(m), weft::length(float2{1, 1})));
}

constexpr auto exercising = weft::kernel<"exercising">(
    [](weft::thread t, weft::in<float3x3> m, weft::in<float3> a, weft::arg<float3> b, weft::out<outcome> results) {
      results[t.global_id.x] = exercise(m[t.global_id.x], a[t.global_id.x], b);
    });

constexpr auto moving = weft::kernel<"moving">([](weft::thread t, weft::inout<particle> all, weft::in<int> axis) {
  const auto i = t.global_id.x;
  auto tile = t.shared<float3, 4>();
  tile[i] = all[i].position;
  t.barrier();
  auto total = t.var(weft::fold(0, i + 1, float3{}, [&](auto sum, auto k) { return sum + tile[k]; }));
  total -= weft::fold(0, 4, float3{}, [&](auto sum, auto k) { return sum + tile[k] * 0.25F; });
  total[1] += tile[i][axis[i]];
  t.if_(tile[i] != tile[0], [&] { total *= 0.5; });
  all[i].position = weft::precise(total);
  all[i].cell += int2{10, 20};
  all[i].cell[0] = -all[i].cell.x;
});
}  // namespace

TEST_CASE("vectors compute on the host" * cpu_only()) {
  const float3 a{1, 2, 3}, b{4, -5, 6};
  CHECK(a + b == float3{5, -3, 9});
  CHECK(1 - a * b / 2 == float3{-1, 6, -8});
  CHECK(a != b);
  CHECK(weft::dot(a, b) == 12);
  CHECK(weft::cross(a, b) == float3{27, 6, -13});
  CHECK(weft::distance(float4{1, 1, 1, 1}, float4{2, 3, 3, 5}) == 5);
  CHECK(weft::min(a, b) + weft::max(weft::abs(b), 5) == float3{6, 0, 9});
  CHECK(std::isnan(weft::min(a, std::nanf("")).z));

  int3 whole = weft::cast<int3>(float3{-1.9F, 1e20F, 7});
  CHECK(whole + 1 == int3{0, std::numeric_limits<int>::min(), 8});
  (whole %= 4) *= 1.5;
  whole[0] = whole[2] + 1;
  CHECK(whole == int3{5, 4, 4});
  CHECK_REFUSED(whole[3], "index 3", "size 3");
  CHECK_REFUSED(whole[-1], "index -1");
  CHECK_REFUSED(1 / (whole - 4), "division by zero");
}

TEST_CASE("matrices compute on the host" * cpu_only()) {
  const weft::mat<int, 2, 3> wide{{1, 2, 3}, {4, 5, 6}};
  CHECK(wide[1][0] == 4);
  CHECK(weft::transpose(wide) == weft::mat<int, 3, 2>{{1, 4}, {2, 5}, {3, 6}});
  CHECK(wide * int3{1, 0, -1} == int2{-2, -2});
  CHECK(int2{1, 10} * wide == int3{41, 52, 63});
  CHECK(wide * weft::transpose(wide) == weft::mat<int, 2>{{14, 32}, {32, 77}});
  CHECK(wide + wide != 3 * wide);

  CHECK(weft::inverse(weft::float2x2{{4, 6}, {1, 2}}) == weft::float2x2{{1, -3}, {-0.5F, 2}});
  CHECK(weft::determinant(float3x3{{2, 0, 1}, {1, 3, 2}, {1, 1, 4}}) == 18);
  float4x4 m{{2, 1, 3, 1}, {4, 3, 8, 3}, {2, 4, 11, 6}, {6, 4, 15, 10}};
  CHECK(weft::determinant(m) == 8);
  m *= weft::inverse(m);
  CHECK(m == weft::identity<float4x4>);
}

TEST_CASE("a square root has the same bits during compilation" * cpu_only()) {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 2000; ++trial) {
    const double wide = std::bit_cast<double>(random() % 0x7ff0'0000'0000'0000 >> trial % 3 * 8);
    const float narrow = std::bit_cast<float>(std::uint32_t(random() % 0x7f80'0000 >> trial % 3 * 8));
    CHECK(weft::detail::expr::constant_sqrt(wide) == std::sqrt(wide));
    CHECK(weft::detail::expr::constant_sqrt(narrow) == std::sqrt(narrow));
  }
}

TEST_CASE("a kernel gives vectors and matrices the bits that the host gives them") {
  std::mt19937 random(3);
  const auto next = [&] { return std::uniform_real_distribution<float>(-2, 2)(random); };
  const auto vector = [&] { return float3{next(), next(), next()}; };
  std::vector<float3x3> m;
  std::vector<float3> a;
  while (a.size() < 37) m.push_back({vector(), vector(), vector()}), a.push_back(vector());
  const float3 b = vector();
  on_each_level([&] {
    std::vector<outcome> results(a.size());
    exercising(weft::grid(a.size()), m, a, b, results);
    for (std::size_t i = 0; i < a.size(); ++i) {
      const outcome wanted = exercise(m[i], a[i], b);
      CHECK(results[i].vector == wanted.vector);
      CHECK(results[i].matrix == wanted.matrix);
      CHECK(results[i].numbers == wanted.numbers);
    }
  });
}

TEST_CASE("vectors are fields, variables, shared elements and the state of a fold") {
  on_each_level([&] {
    std::vector<particle> all{{{4, 0, 8}, 1, {1, 2}}, {{0, 4, 0}, 2, {}}, {{8, 8, 4}, 3, {}}, {{4, 0, 8}, 4, {3, 4}}};
    moving(weft::grid(4).group(4), all, std::vector{0, 1, 2, 2});
    const float3 wanted[] = {{0, 1, 3}, {0, 2.5F, 1.5F}, {4, 6.5F, 3.5F}, {12, 17, 15}};
    for (std::size_t i = 0; i < 4; ++i) {
      CHECK(all[i].position == wanted[i]);
      CHECK(all[i].unlisted == i + 1);
    }
    CHECK(all[3].cell == int2{-13, 24});
    CHECK_REFUSED(moving(weft::grid(4).group(4), all, std::vector{0, 1, 3, 2}), "moving", "index 3");
  });
}
