// Records, and the constant tables that may hold them.
#include <cstring>
#include <limits>

#include "../support/kernels.hpp"

using namespace tests;

namespace {
struct point {
  float x, y;
  bool operator==(const point&) const = default;
};
WEFT_RECORD(point, x, y);

/// It has padding, fields that are not listed, and others that are listed out of order.
struct alignas(16) body {
  bool alive;
  double mass;
  char name[3];
  colour tint;
  point place;
  std::array<std::int16_t, 3> counts;
  point trail[2];
  std::uint8_t marks[2][2];
  const void* owner;
  level floor;
};
WEFT_RECORD(body, mass, alive, tint, place, counts, trail, marks, floor);

auto listed(const body& b) {
  return std::tuple(b.alive, b.mass, b.tint, b.place, b.counts, b.trail[0], b.trail[1], std::to_array(b.marks[0]),
                    std::to_array(b.marks[1]), b.floor);
}

/// Every byte, listed or not, is random.
std::vector<body> random_bodies(std::size_t count, bits seed) {
  std::vector<body> all(count);
  std::memcpy(all.data(), random_values<char>(count * sizeof(body), seed).data(), count * sizeof(body));
  dice source(seed);
  const auto small = [&] { return static_cast<float>(source.below(200)) - 100; };
  for (body& b : all) {
    b.alive = source.below(2) == 0, b.mass = small(), b.tint = source.below(2) == 0 ? colour::red : colour::blue;
    b.place = {small(), small()}, b.trail[0] = {small(), small()}, b.trail[1] = {small(), small()};
  }
  return all;
}

bool same_bytes(const std::vector<body>& a, const std::vector<body>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

constexpr auto advance = kernel<"advance">([](thread t, inout<body> bodies, arg<body> model) {
  const auto i = t.global_id.x;
  const auto old = bodies[i];
  bodies[i].mass += model.mass * old.place.x;
  bodies[i].alive = !old.alive && model.alive;
  bodies[i].tint = if_else(old.tint == colour::blue, colour::green, model.tint);
  bodies[i].floor = model.floor;
  bodies[i].place = weft::make<point>(old.trail[i & 1].y, 2.0f);
  bodies[i].counts[i % 3] += model.counts[(i + 1) % 3];
  bodies[i].trail[1] = if_else(old.alive, old.place, model.trail[0]);
  bodies[i].marks[i & 1][i % 3 & 1] = old.marks[1][0];
  weft::atomic_add(bodies[i].trail[0].x, 0.5f);
});

void plain_advance(body& b, std::size_t i, const body& model) {
  const body old = b;
  b.mass += model.mass * old.place.x;
  b.alive = !old.alive && model.alive;
  b.tint = old.tint == colour::blue ? colour::green : model.tint;
  b.floor = model.floor;
  b.place = {old.trail[i & 1].y, 2};
  b.counts[i % 3] = static_cast<std::int16_t>(b.counts[i % 3] + model.counts[(i + 1) % 3]);
  b.trail[1] = old.alive ? old.place : model.trail[0];
  b.marks[i & 1][i % 3 & 1] = old.marks[1][0];
  b.trail[0].x += 0.5f;
}

constexpr auto copy_bodies = kernel<"copy_bodies">(
    [](thread t, in<body> from, out<body> to) { to[t.global_id.x] = from[t.grid_size.x - 1 - t.global_id.x]; });

struct sample {
  std::int8_t tag;
  double weight;
  std::int16_t pair[2];
  bool operator==(const sample&) const = default;
};
WEFT_RECORD(sample, tag, weight, pair);

constexpr sample presets[] = {
    {-1, 0.5, {2, 3}}, {4, -5, {6, -7}}, weft::make<sample>(std::int8_t{8}, 9.0, std::array<std::int16_t, 2>{1, 0})};

/// A record goes through a table, a variable, a thread's array, both kinds of shared memory and a shuffle.
constexpr auto journey = kernel<"journey">([](thread t, weft::shared<sample> sized, out<sample> found) {
  const auto lane = t.local_id.x;
  auto fixed = t.shared<sample, 6>();
  auto own = t.array<sample, 2>();
  auto carried = t.var(t.table<presets>()[t.global_id.x % 3]);
  auto copy = carried;
  t.if_(lane > 2, [&] { carried.weight += lane; });
  own[lane & 1] = carried;
  own[lane & 1].pair[lane & 1] += own[~lane & 1].tag + 10;
  fixed[lane] = own[lane & 1];
  sized[lane] = weft::make<sample>(copy.tag, copy.weight, std::tuple(copy.pair[1], copy.pair[0]));
  t.barrier();
  found[2 * t.global_id.x] = fixed[5 - lane];
  found[2 * t.global_id.x + 1] = t.sub_group.shuffle_xor(sized[5 - lane], 1);
});

constexpr float infinite = std::numeric_limits<float>::infinity();
constexpr float odd_floats[] = {-0.0f, infinite, -infinite, 1e-42f, std::numeric_limits<float>::quiet_NaN(), 0.1f};
constexpr std::array<bool, 3> flags{true, false, true};
constexpr std::int64_t long_ones[] = {INT64_MIN, -1, INT64_MAX};
constexpr std::int8_t weights[2][3] = {{1, -2, 3}, {-128, 5, 127}};
constexpr auto squares = [] {
  std::array<std::uint16_t, 200> all{};
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = static_cast<std::uint16_t>(k * k);
  return all;
}();

constexpr auto look_up = kernel<"look_up">([](thread t, out<float> floats, out<std::int64_t, 2> found) {
  const auto i = t.global_id.x;
  const auto stencil = t.table<weights>();
  floats[i] = t.table<odd_floats>()[i % 6];
  store_row(found, i, t.table<flags>()[i % 3], t.table<long_ones>()[i % 3], t.table<squares>()[i],
            t.table<squares>()[199] + t.table<squares>().size(), stencil(i % stencil.rows(), i % stencil.columns()));
});

/// These names are keywords or built-ins of CUDA, of OpenCL C, or of the generated source.
struct global {
  int local, kernel, threadIdx, half, restrict, float4, faults, local_;
  float many[100];
};
WEFT_RECORD(global, local, kernel, threadIdx, half, restrict, float4, faults, local_, many);

constexpr auto awkward = kernel<"__kernel">([](thread t, out<global> found, arg<global> given) {
  const auto i = t.global_id.x;
  found[i].local = given.local_, found[i].local_ = given.local, found[i].kernel = given.threadIdx + given.half;
  found[i].restrict = given.float4 - given.faults;
  found[i].many[99] = given.many[98];
});
}  // namespace

TEST_CASE("a record's fields are where the host has them, and the other bytes are kept") {
  const std::vector<body> original = random_bodies(77, 1);
  body model = random_bodies(1, 2)[0];
  model.alive = true, model.floor = cellar;
  std::vector<body> wanted = original;
  for (std::size_t i = 0; i < wanted.size(); ++i) plain_advance(wanted[i], i, model);
  on_each_schedule([&] {
    std::vector<body> bodies = original;
    advance(grid(bodies.size()), bodies, model);
    for (std::size_t i = 0; i < bodies.size(); ++i) REQUIRE_MESSAGE((listed(bodies[i]) == listed(wanted[i])), i);
    CHECK(same_bytes(bodies, wanted));
  });
}

TEST_CASE("storing a whole record stores only its listed fields") {
  const std::vector<body> from = random_bodies(40, 3), original = random_bodies(40, 4);
  on_each_level([&] {
    weft::buffer<body> to(original);
    copy_bodies(grid(from.size()), from, to);
    for (std::size_t i = 0; i < from.size(); ++i) {
      const body& found = to.read()[i];
      REQUIRE((listed(found) == listed(from[from.size() - 1 - i])));
      REQUIRE(found.owner == original[i].owner);
      REQUIRE(std::memcmp(found.name, original[i].name, sizeof(found.name)) == 0);
    }
  });
}

TEST_CASE("a record may be in a table, a variable, an array or a shuffle") {
  std::vector<sample> wanted;
  for (std::size_t i = 0; i < 18; ++i) {
    const std::size_t lane = 5 - i % 6;
    sample changed = presets[lane % 3], swapped = presets[(5 - (i % 6 ^ 1)) % 3];
    if (lane > 2) changed.weight += static_cast<double>(lane);
    changed.pair[lane & 1] += 10;
    std::swap(swapped.pair[0], swapped.pair[1]);
    wanted.insert(wanted.end(), {changed, swapped});
  }
  on_each_schedule([&] {
    std::vector<sample> found(wanted.size());
    journey(grid(18).group(6), 7, found);
    CHECK((found == wanted));
  });
}

TEST_CASE("a table keeps every bit of its constants") {
  constexpr std::size_t n = squares.size();
  std::vector<float> odd;
  std::vector<std::int64_t> wanted;
  for (std::size_t i = 0; i < n; ++i) {
    odd.push_back(odd_floats[i % 6]);
    wanted.insert(wanted.end(), {flags[i % 3], long_ones[i % 3], squares[i], 199 * 199 + 200, weights[i % 2][i % 3]});
  }
  on_each_level([&] {
    std::vector<float> floats(n);
    std::vector<std::int64_t> found(wanted.size());
    look_up(grid(n), floats, matrix(found, n, 5));
    CHECK(same_rows(floats, odd));
    CHECK(found == wanted);
  });
}

TEST_CASE("a kernel and its fields may have any names, and an arg more scalars than a device has parameters") {
  global given{1, 2, 3, 4, 5, 60, 7, -8, {}};
  given.many[98] = -0.25f;
  std::vector<global> found(3);
  awkward(grid(3), found, given);
  CHECK(ints{found[2].local, found[2].local_, found[2].kernel, found[2].restrict, found[2].half} ==
        ints{-8, 1, 7, 53, 0});
  CHECK(found[2].many[99] == -0.25f);
}
