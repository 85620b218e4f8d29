// Which threads run, what they know of their place, and which elements they touch.
#include "../support/kernels.hpp"
#include "../support/spy.hpp"

using namespace tests;

namespace {
constexpr auto ids = kernel<"ids">([](thread t, out<int, 2> found) {
  int column = 0;
  for (const auto* each : {&t.global_id, &t.local_id, &t.group_id, &t.group_size, &t.grid_size})
    for (const auto* along : {&each->x, &each->y, &each->z}) found(number_of(t), column++) = *along;
});

/// Gives the size of the groups, which the kernel must see the same in every thread.
box check_ids(const weft::listed_kernel& launched, const grid& threads, box size) {
  constexpr std::size_t columns = 15;
  ints found(size.volume() * columns), wanted;
  launched(threads, matrix(found, size.volume(), columns));
  const box group{found[9], found[10], found[11]};
  REQUIRE(group.volume() > 0);
  CHECK(size.x % group.x + size.y % group.y + size.z % group.z == 0);
  for (std::size_t i = 0; i < size.volume(); ++i) {
    const auto [x, y, z] = size.at(i);
    wanted.insert(wanted.end(), {x, y, z, x % group.x, y % group.y, z % group.z, x / group.x, y / group.y, z / group.z,
                                 group.x, group.y, group.z, size.x, size.y, size.z});
  }
  CHECK(found == wanted);
  return group;
}

/// It cannot tell its groups, so a device may round its grid up.
constexpr auto visit = kernel<"visit">([](thread t, inout<int> visits, inout<int> total) {
  visits[number_of(t)] += 1;
  weft::atomic_add(total[0], 1);
});

void check_visits(const weft::listed_kernel& launched, box size) {
  INFO(size.x, " x ", size.y, " x ", size.z);
  ints visits(size.volume(), 5), total{0};
  launched(grid(size.x, size.y, size.z), visits, total);
  CHECK(visits == ints(size.volume(), 6));
  CHECK(total[0] == size.volume());
}

/// A run, a gather, a run that hangs over each end, and a scatter.
template <class T>
constexpr auto mingle = kernel<"mingle">([](thread t, in<T> a, out<T> forwards, out<T> backwards, arg<T> factor) {
  const auto i = t.global_id.x;
  const auto mirror = t.grid_size.x - 1 - i;
  forwards[i] = a[i] * factor + a[mirror] + if_else(i > 0, a[i - 1], 0) - if_else(i + 1 < a.size(), a[i + 1], 0);
  t.if_(i % 3 != 0, [&] { backwards[mirror] = a[i]; });
});

template <class T>
void check_mingled(std::span<T> a, std::span<T> forwards, std::span<T> backwards) {
  const std::size_t n = a.size();
  INFO("length ", n);
  std::ranges::copy(random_values<T>(n, n), a.begin());
  std::ranges::fill(backwards, T{9});
  mingle<T>(grid(n), a, forwards, backwards, 3);
  std::vector<T> sums(n), mirrored(n, 9);
  for (std::size_t i = 0; i < n; ++i) {
    sums[i] = static_cast<T>(a[i] * 3 + a[n - 1 - i] + (i > 0 ? a[i - 1] : 0) - (i + 1 < n ? a[i + 1] : 0));
    if (i % 3 != 0) mirrored[n - 1 - i] = a[i];
  }
  CHECK(same_rows(forwards, sums));
  CHECK(same_rows(backwards, mirrored));
}

constexpr auto transpose = kernel<"transpose">([](thread t, in<float, 2> from, out<float, 2> to, out<int> shape) {
  const auto column = t.global_id.x, row = t.global_id.y;
  to(column, row) = from(row, column) + from(from.rows() - 1, column) * from(row, 0);
  t.if_(row + column == 0, [&] { shape[0] = from.rows(), shape[1] = from.columns(), shape[2] = from.size(); });
});
}  // namespace

TEST_CASE("each thread knows its place in the groups that are given") {
  const std::pair<box, box> shapes[] = {
      {{1}, {1}},        {{192}, {64}},           {{111}, {37}},          {{34, 6}, {17, 3}},
      {{3, 40}, {1, 8}}, {{10, 6, 4}, {5, 2, 2}}, {{2, 2, 6}, {1, 1, 3}}, {{512}, {256}}};
  on_each_schedule([&] {
    for (const auto& [size, group] : shapes) {
      const box seen = check_ids(ids, grouped(size, group), size);
      CHECK(ints{seen.x, seen.y, seen.z} == ints{group.x, group.y, group.z});
    }
  });
}

TEST_CASE("a group that is chosen divides its grid") {
  on_each_schedule([] {
    for (const box size : {box{1}, box{257}, box{600}, box{35, 9}, box{1, 1, 130}, box{6, 5, 7}})
      check_ids(ids, grid(size.x, size.y, size.z), size);
  });
}

TEST_CASE("a grid runs exactly its threads") {
  on_each_schedule([] {
    for (const box size : {box{0}, box{5, 0}, box{5, 5, 0}, box{1}, box{257}, box{33, 9}, box{1, 67}, box{7, 3, 5},
                           box{65, 17, 2}, box{static_cast<int>(many_rows())}})
      check_visits(visit, size);
  });
}

TEST_CASE("a grid may be taller and deeper than CUDA's" * large()) {
  check_visits(visit, {1, 8 * 65'536 + 1});
  if (!is_simulated()) check_visits(visit, {1, 1, 65'537});
}

TEST_CASE_FIXTURE(watched_device, "a grid of more groups than a device takes is launched in parts" * drivers_only()) {
  driver->claimed.most_groups = {2, 3, 2};
  check_ids(ids.on(device), grouped({25, 8, 6}, {5, 2, 2}), {25, 8, 6});
  CHECK(driver->launches == 3 * 2 * 2);
  check_visits(visit.on(device), {70, 27, 3});
}

TEST_CASE_TEMPLATE("a kernel touches nothing beside its arrays", T, std::int8_t, double) {
  const fenced<T> a(300), forwards(300), backwards(300);
  on_each_level([&] {
    for (const std::size_t n : short_lengths()) {
      check_mingled(a.all().first(n), forwards.all().first(n), backwards.all().first(n));
      check_mingled(a.all().last(n), forwards.all().last(n), backwards.all().last(n));
    }
  });
  const std::size_t n = many_rows();
  std::vector<T> room(3 * n + 1);
  on_each_schedule([&] { check_mingled<T>({&room[0], n}, {&room[n + 1], n}, {&room[2 * n + 1], n}); });
}

TEST_CASE("a matrix has a row stride, and the gaps between its rows are kept") {
  constexpr std::size_t rows = 11, columns = 37, from_stride = 41, to_stride = 16;
  const fenced<float> room(rows * from_stride);
  const std::span from = room.all().last((rows - 1) * from_stride + columns);
  std::ranges::copy(random_values<float>(from.size(), 1), from.begin());
  std::vector<float> wanted(columns * to_stride, -7);
  const auto at = [&](std::size_t row, std::size_t column) { return from[row * from_stride + column]; };
  for (std::size_t row = 0; row < rows; ++row)
    for (std::size_t column = 0; column < columns; ++column) {
      const volatile float product = at(rows - 1, column) * at(row, 0);  // never contracted
      wanted[column * to_stride + row] = at(row, column) + product;
    }

  on_each_schedule([&] {
    std::vector<float> range(wanted.size(), -7);
    weft::buffer<float> buffer(range);
    ints shape(3);
    const matrix source(std::span<const float>(from), rows, columns, from_stride);
    transpose(grid(columns, rows), source, matrix(range, columns, rows, to_stride), shape);
    transpose(grid(columns, rows), source, matrix(buffer, columns, rows, to_stride), shape);
    CHECK(range == wanted);
    CHECK(same_rows(buffer.read(), wanted));
    CHECK(shape == ints{rows, columns, rows * columns});
  });
}

TEST_CASE("a grid or a matrix of an impossible shape is refused") {
  constexpr std::int64_t most = 2'147'483'647;
  CHECK_NOTHROW(static_cast<void>(grid(most, most)));
  CHECK_REFUSED(grid(most + 1), "a dimension of a grid", "2147483647", "not 2147483648");
  CHECK_REFUSED(grid(1, 1, SIZE_MAX), "not 18446744073709551615");
  CHECK_REFUSED(grid(4, -1), "not -1");
  CHECK_REFUSED(grid(most, most, 4), "2^63 threads");
  CHECK_REFUSED(grid(4).group(0), "a dimension of a group is from 1", "not 0");

  ints room(20);
  CHECK_REFUSED(ids(grid(10, 4).group(5, 3), matrix(room, 1, 15)), "10 x 4 x 1 is not a multiple", "5 x 3 x 1", "ids");
  CHECK_REFUSED(matrix(room, 3, 7), "3 x 7", "does not fit in 20 elements");
  CHECK_REFUSED(matrix(room, 3, 5, 8), "stride 8", "does not fit");
  CHECK_REFUSED(matrix(room, 3, 5, 4), "5 columns cannot have the stride 4");
  CHECK_REFUSED(matrix(room, -1, 5), "rows", "not -1");
}
