#include <weft/weft.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;
using weft::border;
using weft::matrix;

namespace {
constexpr border borders[] = {border::zero, border::clamp, border::reflect, border::mirror, border::wrap};

/// By folding, as often as it takes.
int source_of(int place, int size, border outside) {
  while (place < 0 || place >= size) {
    const bool before = place < 0;
    if (outside == border::zero) return -1;
    if (outside == border::clamp || size == 1) return before ? 0 : size - 1;
    if (outside == border::wrap) place += before ? size : -size;
    else if (outside == border::reflect) place = before ? -1 - place : 2 * size - 1 - place;
    else place = before ? -place : 2 * size - 2 - place;
  }
  return place;
}

/// A matrix with a gap of NaN after each row, which must be neither read nor written.
template <class T>
struct picture {
  int rows, columns;
  std::vector<T> cells =
      random_values<T>(std::size_t(rows) * std::size_t(columns + 1), std::size_t(rows) + std::size_t(columns));

  picture(int height, int width) : rows(height), columns(width) {
    for (int row = 0; row < rows; ++row) (*this)(row, columns) = std::numeric_limits<T>::quiet_NaN();
  }
  T& operator()(int row, int column) {
    return cells[std::size_t(row) * std::size_t(columns + 1) + std::size_t(column)];
  }
  auto view() { return matrix(cells, rows, columns, columns + 1); }
  /// If it has one row.
  std::span<T> line() { return std::span(cells).first(std::size_t(columns)); }
};

/// In the documented order, so that the bits agree.
template <class T>
picture<T> plainly(picture<T> image, picture<T> filter, border outside) {
  picture<T> result(image.rows, image.columns);
  for (int y = 0; y < image.rows; ++y)
    for (int x = 0; x < image.columns; ++x) {
      T sum = 0;
      for (int j = filter.columns; j-- > 0;)
        for (int i = filter.rows; i-- > 0;) {
          const int row = source_of(y + (filter.rows - 1) / 2 - i, image.rows, outside);
          const int column = source_of(x + (filter.columns - 1) / 2 - j, image.columns, outside);
          sum = std::fma(row < 0 || column < 0 ? 0 : image(row, column), filter(i, j), sum);
        }
      result(y, x) = sum;
    }
  return result;
}

template <class T>
void check_image(picture<T> image, picture<T> filter, border outside) {
  INFO(image.rows, " x ", image.columns, " by ", filter.rows, " x ", filter.columns, ", border ", int(outside));
  picture<T> result(image.rows, image.columns);
  weft::convolve(image.view(), filter.view(), result.view(), outside);
  CHECK(same_rows(result.cells, plainly(image, filter, outside).cells));
}

template <class T>
void check_separable(picture<T> image, picture<T> down, picture<T> across, border outside) {
  INFO(image.rows, " x ", image.columns, " by ", down.columns, " and ", across.columns, ", border ", int(outside));
  picture<T> result(image.rows, image.columns), upright(down.columns, 1);
  for (int i = 0; i < down.columns; ++i) upright(i, 0) = down(0, i);
  weft::convolve(image.view(), down.line(), across.line(), result.view(), outside);
  CHECK(same_rows(result.cells, plainly(plainly(image, upright, outside), across, outside).cells));
}

void check_line(int length, int taps, border outside) {
  INFO(length, " by ", taps, ", border ", int(outside));
  picture<float> signal(1, length), filter(1, taps), result(1, length);
  weft::convolve(signal.line(), filter.line(), result.line(), outside);
  CHECK(same_rows(result.cells, plainly(signal, filter, outside).cells));
}

std::vector<float> convolved(const std::vector<float>& filter, auto... outside) {
  std::vector<float> result(4);
  weft::convolve(std::vector<float>{1, 2, 3, 4}, filter, result, outside...);
  return result;
}
}  // namespace

TEST_CASE("a convolution turns its filter about, and the centre of an even one is the earlier of the two") {
  using floats = std::vector<float>;
  CHECK(convolved({1, 0, -1}) == floats{2, 2, 2, -3});
  CHECK(convolved({1, 10}) == floats{1, 12, 23, 34});
  CHECK(convolved({1, 10, 100, 1000}) == floats{12, 123, 1234, 2340});
  CHECK(convolved({}) == floats{0, 0, 0, 0});

  const floats two_back{0, 0, 0, 0, 1}, two_on{1, 0, 0, 0, 0};
  const floats before[] = {{0, 0, 1, 2}, {1, 1, 1, 2}, {2, 1, 1, 2}, {3, 2, 1, 2}, {3, 4, 1, 2}};
  const floats after[] = {{3, 4, 0, 0}, {3, 4, 4, 4}, {3, 4, 4, 3}, {3, 4, 3, 2}, {3, 4, 1, 2}};
  for (const border each : borders) {
    CHECK(convolved(two_back, each) == before[int(each)]);
    CHECK(convolved(two_on, each) == after[int(each)]);
  }
}

TEST_CASE("convolve gives the plain loop's bits for any length and border") {
  on_each_level([] {
    for (const border each : borders)
      for (const int length : {0, 1, 2, 63, 64, 129})
        for (const int taps : {1, 2, 7, 20}) check_line(length, taps, each);
  });
  on_each_thread_count([] { check_line(is_simulated() ? 1030 : 20'001, 6, border::wrap); });
  if (!is_simulated()) check_line(2100, 1500, border::mirror);
}

TEST_CASE_TEMPLATE("convolve gives the plain loop's bits for any image, filter and border", T, float, double) {
  on_each_level([] {
    for (const border each : borders)
      for (const auto& [rows, columns] : {std::pair{0, 3}, {3, 0}, {1, 1}, {2, 3}, {4, 32}, {11, 35}})
        for (const auto& [height, width] : {std::pair{0, 2}, {2, 0}, {1, 4}, {2, 1}, {3, 3}, {5, 5}, {14, 8}}) {
          if (is_simulated() && rows * columns * height * width > 1000) continue;
          check_image<T>({rows, columns}, {height, width}, each);
          check_separable<T>({rows, columns}, {1, height}, {1, width}, each);
        }
  });
}

TEST_CASE_TEMPLATE("convolve joins its tiles and its threads' strips, whether it copies rows or not", T, float,
                   double) {
  if (is_simulated()) return;
  std::size_t turn = 0;
  on_each_schedule([&] {
    const border each = borders[turn++ % std::size(borders)];
    check_image<T>({14, 1279}, {4, 5}, each);  // rows that are a multiple of 1 KiB apart
    check_image<T>({14, 1120}, {4, 5}, each);
    check_separable<T>({14, 1150}, {1, 6}, {1, 5}, each);
  });
}

TEST_CASE("a separable filter may be far longer than the image" * large()) {
  check_separable<float>({3, 3}, {1, 20'000}, {1, 20'000}, border::zero);
}

TEST_CASE("convolve reads nothing around its input" * cpu_only()) {
  const fenced<float> room(2000);
  std::vector<float> result(2000);
  const std::vector<float> filter(70, 1);
  on_each_level([&] {
    for (const std::size_t length : {512U, 1024U, 1055U, 1120U, 1999U})
      for (const std::size_t taps : {1U, 2U, 31U, 32U, 70U})
        for (const auto input : {room.all().first(length), room.all().last(length)}) {
          std::ranges::fill(input, 1.0F);
          const auto weights = std::span(filter).first(taps), one = weights.first(1);
          const auto output = std::span(result).first(length);
          const auto is_right = [&] { return std::ranges::count(output, float(taps)) == std::ssize(output); };
          weft::convolve(input, weights, output, border::wrap);
          CHECK(is_right());
          weft::convolve(matrix(input, 1, length), matrix(weights, 1, taps), matrix(output, 1, length), border::wrap);
          CHECK(is_right());
          weft::convolve(matrix(input, 1, length), one, weights, matrix(output, 1, length), border::wrap);
          CHECK(is_right());
        }
  });
}

TEST_CASE("an infinity in a convolution reaches only the sums that it is in") {
  constexpr float infinite = std::numeric_limits<float>::infinity();
  picture<float> image(7, 9), down(1, 3);
  image(0, 0) = image(6, 4) = infinite;
  check_image<float>(image, {3, 3}, border::zero);
  down(0, 1) = infinite;
  picture<float> across(1, 3), positive(7, 9);
  for (auto* const each : {&across, &positive})
    for (float& cell : each->cells) cell = std::abs(cell);
  check_separable(positive, down, across, border::zero);
}

TEST_CASE("a convolution of buffers can be planned, and sees their values at each run") {
  weft::buffer<float> image{1, 2, 3, 4}, filter{1, 1}, result(4);
  const weft::plan<void> sums = weft::convolve.plan(matrix(image, 2, 2), filter, filter, matrix(result, 2, 2));
  sums.run();
  CHECK(same_rows(result.read(), std::vector<float>{1, 3, 4, 10}));
  filter.write()[1] = 0;
  sums.run();
  CHECK(same_rows(result.read(), image.read()));
  CHECK(weft::validate(sums).ok());
  CHECK(says(sums.source(weft::dialect::cuda), "convolve"));
}

TEST_CASE("convolve refuses other shapes, overlaps and unknown borders") {
  std::vector<float> a(6, 1), filter(3), b(6, 7), c(5);
  CHECK_REFUSED(weft::convolve(a, filter, c), "of 6 elements", "output of 5");
  CHECK_REFUSED(weft::convolve(matrix(a, 2, 3), matrix(filter, 1, 3), matrix(b, 3, 2)), "2 x 3", "3 x 2");
  CHECK_REFUSED(weft::convolve(matrix(a, 2, 3), filter, filter, matrix(b, 3, 2)), "2 x 3", "3 x 2");
  CHECK_REFUSED(weft::convolve(b, filter, b), "overlaps");
  CHECK_REFUSED(weft::convolve(matrix(a, 2, 3), filter, std::span(b).last(1), matrix(b, 2, 3)), "overlaps", "2 x 3");
  CHECK_REFUSED(weft::convolve(a, filter, b, border{5}), "border", "5");
  CHECK_REFUSED(weft::convolve(matrix(a, 0, 2'147'483'647), matrix(filter, 1, 3), matrix(b, 0, 2'147'483'647)),
                "limit");
  CHECK(b == std::vector<float>(6, 7));
}
