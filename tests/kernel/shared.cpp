// What a group's threads do together: shared memory, barriers and collectives.
#include <algorithm>
#include <numeric>

#include "../support/kernels.hpp"

using namespace tests;

namespace {
/// Three arrays, of which one is of an odd number of bytes, must neither overlap nor be misaligned.
constexpr auto rotate = kernel<"rotate">(
    [](thread t, weft::shared<std::int8_t> small, in<int> values, weft::shared<double> large, out<int, 2> found) {
      const auto i = t.global_id.x, lane = t.local_id.x, size = t.group_size.x;
      auto fixed = t.shared<std::int16_t, 259>();
      auto own = t.array<int, 2>();
      const auto x = values[i];
      const auto is_large = x > 50;
      small[lane] = x, large[lane] = x * 0.5, fixed[lane] = x * 100, own[x & 1] = x;
      t.barrier();
      store_row(found, i, small[(lane + 1) % size], 2 * large[size - 1 - lane], fixed[0], own[0], is_large,
                small.size() + large.size() + fixed.size());
    });

constexpr auto transpose_tiles = kernel<"transpose_tiles">([](thread t, inout<int, 2> image, out<int, 2> below) {
  auto tile = t.shared<int, 12, 13>();
  const auto x = t.global_id.x, y = t.global_id.y;
  tile(t.local_id.y, t.local_id.x) = image(y, x);
  t.barrier();
  image(y, x) = tile(t.local_id.x, t.local_id.y);
  t.barrier();  // it orders the arguments too
  below(y, x) = image(y - t.local_id.y + (t.local_id.y + 1) % t.group_size.y, x);
});

/// Each group passes its values round a ring, for as long as its own plan says.
constexpr auto relay = kernel<"relay">([](thread t, inout<int> values, in<int> plans) {
  auto ring = t.shared<int, 70>();
  const auto lane = t.local_id.x;
  const auto plan = plans[t.group_id.x];
  auto own = t.var(values[t.global_id.x]);
  const auto pass = [&] {
    ring[lane] = own;
    t.barrier();
    own = ring[(lane + 1) % t.group_size.x];
    t.barrier();
  };
  t.if_(plan < 0, [&] { t.return_(); });
  t.for_(0, plan, [&](auto turn) {
    t.if_(turn == 1, [&] { t.continue_(); });
    pass();
    t.if_(turn == 4, [&] { t.break_(); });
    t.for_(0, own & 3, [&](auto) { own += 5; });
  });
  auto left = t.var(plan);
  t.while_([&] { return left > 2; }, [&] { left /= 2, pass(); });
  t.if_(plan == 2, pass).else_([&] { own += 1000; });
  values[t.global_id.x] = own;
});

void plain_relay(std::span<int> ring, int plan) {
  const auto pass = [&] { std::ranges::rotate(ring, ring.begin() + 1); };
  if (plan < 0) return;
  for (int turn = 0; turn < plan; ++turn) {
    if (turn == 1) continue;
    pass();
    if (turn == 4) break;
    for (int& own : ring) own += 5 * (own & 3);
  }
  for (int left = plan; left > 2; left /= 2) pass();
  if (plan == 2) return pass();
  for (int& own : ring) own += 1000;
}

constexpr auto shuffles = kernel<"shuffles">([](thread t, in<int> values, out<std::int64_t, 2> found) {
  const auto& sub = t.sub_group;
  const auto i = number_of(t);
  const auto x = values[i];
  store_row(found, i, sub.size, sub.id, sub.lane);
  found(i, 3) = sub.shuffle(x, x, 8);
  found(i, 4) = sub.shuffle_up(weft::cast<std::int64_t>(x) << 33, 3);
  found(i, 5) = sub.shuffle_down(weft::cast<std::int8_t>(x), x & 3, 4);
  found(i, 6) = sub.shuffle_xor(x * 0.5f, 21) * 2;
  found(i, 7) = sub.ballot(x % 3 == 0);
  auto mailboxes = t.shared<int, 128>();
  mailboxes[sub.id * sub.size + sub.lane] = x;
  sub.barrier();
  found(i, 8) = mailboxes[sub.id * sub.size];
});

std::vector<std::int64_t> plain_shuffles(std::span<const int> group, std::size_t rank) {
  const std::span sub = group.subspan(rank / 32 * 32, std::min<std::size_t>(32, group.size() - rank / 32 * 32));
  const int lane = static_cast<int>(rank % 32), x = group[rank];
  const auto from = [&](int source, int width) -> std::int64_t {
    return source >= 0 && source < std::ssize(sub) && source / width == lane / width ? sub[to_bits(source)] : x;
  };
  std::int64_t votes = 0;
  for (std::size_t k = 0; k < sub.size(); ++k) votes |= std::int64_t{sub[k] % 3 == 0} << k;
  return {32,
          static_cast<int>(rank / 32),
          lane,
          from(lane / 8 * 8 + (x & 7), 8),
          from(lane - 3, 32) << 33,
          static_cast<std::int8_t>(from(lane + (x & 3), 4)),
          from(lane ^ 21, 32),
          votes,
          sub[0]};
}

/// The last of two that is not negative. It is associative, and does not commute.
constexpr auto latest = [](auto a, auto b) { return if_else(b >= 0, b, a); };

constexpr auto totals = kernel<"totals">([](thread t, in<int> values, out<std::int64_t, 2> found) {
  const auto i = number_of(t);
  const auto x = values[i];
  found(i, 0) = t.sub_group.reduce(weft::cast<std::int8_t>(x));
  found(i, 1) = t.group.inclusive_scan(x, latest);
  found(i, 2) = t.group.exclusive_scan(x * 0.25, 1000) * 4;
  const auto most = t.group.reduce(x, [](auto a, auto b) { return weft::max(a, b); });
  t.if_(most > 0, [&] { t.barrier(); });
  found(i, 3) = most;
});

std::vector<std::int64_t> plain_totals(std::span<const int> group, std::size_t rank) {
  std::int64_t narrow = 0, last = group[0], before = 4000;
  for (std::size_t k = 0; k < group.size(); ++k) {
    if (k / 32 == rank / 32) narrow += static_cast<std::int8_t>(group[k]);
    if (k <= rank && group[k] >= 0) last = group[k];
    if (k < rank) before += group[k];
  }
  return {narrow, last, before, std::ranges::max(group)};
}

constexpr auto late_sums = kernel<"late_sums">(
    [](thread t, inout<float> values) {
      const auto x = values[t.global_id.x];
      const auto square = x * x;
      const auto triple = x * 3.0f;
      t.barrier();
      values[t.global_id.x] = (square + 1.0f) * (100.0f - triple);
    },
    weft::fast_math);

/// Runs two groups, one behind the other along z, so that each has a run of the values.
void check_groups(const weft::any_kernel<in<int>, out<std::int64_t, 2>>& launched, box group,
                  std::vector<std::int64_t> (*plain)(std::span<const int>, std::size_t)) {
  INFO("groups of ", group.x, " x ", group.y, " x ", group.z);
  const std::size_t size = group.volume();
  const ints values = random_ints(2 * size, -900, 300, size);
  std::vector<std::int64_t> wanted;
  for (std::size_t i = 0; i < values.size(); ++i)
    std::ranges::copy(plain(std::span(values).subspan(i / size * size, size), i % size), std::back_inserter(wanted));
  const std::size_t columns = wanted.size() / values.size();
  on_each_schedule([&] {
    std::vector<std::int64_t> found(wanted.size());
    launched(grouped({group.x, group.y, 2 * group.z}, group), values, matrix(found, values.size(), columns));
    const auto [is, should] = std::ranges::mismatch(found, wanted);
    const std::size_t at = to_bits(is - found.begin());
    CHECK_MESSAGE(at == found.size(), "thread ", at / columns, ", column ", at % columns, ": ", *is, " for ", *should);
  });
}
}  // namespace

TEST_CASE("a group has shared arrays, fixed and sized at launch") {
  on_each_schedule([] {
    for (const std::size_t size : {1U, 37U, 256U}) {
      const ints values = random_ints(3 * size, -100, 100, size);
      ints found(values.size() * 6), wanted;
      rotate(grid(values.size()).group(size), size, values, size + 2, matrix(found, values.size(), 6));
      for (std::size_t i = 0; i < values.size(); ++i) {
        const std::span group = std::span(values).subspan(i / size * size, size);
        wanted.insert(wanted.end(),
                      {group[(i + 1) % size], group[size - 1 - i % size], group[0] * 100,
                       values[i] % 2 == 0 ? values[i] : 0, values[i] > 50, static_cast<int>(2 * size + 261)});
      }
      CHECK(found == wanted);
    }
  });
}

TEST_CASE("a barrier orders shared tiles and arguments") {
  constexpr std::size_t side = 12, rows = 2 * side, columns = 3 * side;
  const ints original = random_ints(rows * columns, 0, 9999, 1);
  ints turned, shifted;
  for (std::size_t y = 0; y < rows; ++y)
    for (std::size_t x = 0; x < columns; ++x) {
      const std::size_t corner = y / side * side * columns + x / side * side;
      turned.push_back(original[corner + x % side * columns + y % side]);
      shifted.push_back(original[corner + x % side * columns + (y + 1) % side]);
    }
  on_each_schedule([&] {
    ints image = original, below(image.size());
    transpose_tiles(grid(columns, rows).group(side, side), matrix(image, rows, columns), matrix(below, rows, columns));
    CHECK(image == turned);
    CHECK(below == shifted);
  });
}

TEST_CASE("barriers may be in the loops and branches that a whole group takes") {
  const ints plans{3, -1, 0, 1, 2, 5, 40};
  for (const std::size_t size : {3U, 70U}) {
    const ints original = random_ints(plans.size() * size, 0, 99, size);
    ints wanted = original;
    for (std::size_t k = 0; k < plans.size(); ++k) plain_relay(std::span(wanted).subspan(k * size, size), plans[k]);
    on_each_schedule([&] {
      ints values = original;
      relay(grid(values.size()).group(size), values, plans);
      CHECK(values == wanted);
    });
  }
}

TEST_CASE("under fast_math, a product may be added after a barrier") {
  on_each_level([] {
    std::vector<float> values(64), wanted;
    std::iota(values.begin(), values.end(), 0.0f);
    for (const float x : values) wanted.push_back((x * x + 1) * (100 - 3 * x));
    late_sums(grid(64).group(64), values);
    CHECK(values == wanted);
  });
}

TEST_CASE("a sub-group shuffles and votes, even one that is not full") {
  for (const box group : {box{64}, box{45}, box{7, 5, 3}}) check_groups(shuffles, group, plain_shuffles);
}

TEST_CASE("a group reduces and scans in the order of its threads") {
  for (const box group : {box{1}, box{97}, box{7, 5, 2}}) check_groups(totals, group, plain_totals);
}

TEST_CASE("the largest group reduces and scans" * large()) {
  check_groups(totals, {static_cast<int>(weft::default_device().capabilities().largest_group)}, plain_totals);
}
