// gather, scatter and histogram.
#include <weft/weft.hpp>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "../support/spy.hpp"
#include "../support/values.hpp"

using namespace tests;
using ints = std::vector<int>;
using floats = std::vector<float>;

namespace {
struct tagged {
  std::int16_t key;
  int unlisted;
  double amount;
  bool operator==(const tagged&) const = default;
};
WEFT_RECORD(tagged, key, amount);

ints places(std::size_t count, std::size_t limit) {
  ints all;
  for (const std::uint32_t each : random_values<std::uint32_t>(count, limit)) all.push_back(int(each % limit));
  return all;
}

std::vector<std::size_t> lengths() { return {0, 1, 15, 33, many_rows()}; }
}  // namespace

TEST_CASE("gather reads each index") {
  const auto values = random_values<float>(1000, 1);
  on_each_schedule([&] {
    for (const std::size_t count : lengths()) {
      const ints indices = places(count, values.size());
      floats found(count), wanted;
      for (const int each : indices) wanted.push_back(values[std::size_t(each)]);
      weft::gather(values, indices, found);
      CHECK(found == wanted);
    }
  });
}

TEST_CASE("gather names the first index out of bounds, and refuses other lengths and overlaps") {
  floats values{1, 2, 3}, output(3);
  CHECK_REFUSED(weft::gather(values, ints{0, 3, -1}, output), "index 3, at position 1", "3 values");
  CHECK_REFUSED(weft::gather(values, weft::buffer<int>{0, 1, -1}, output), "index -1, at position 2");
  CHECK_REFUSED(weft::gather(floats{}, ints{0, 0, 0}, output), "index 0, at position 0", "0 values");
  CHECK_REFUSED(weft::gather(values, ints{0, 1}, output), "2 indices", "output of 3");
  CHECK_REFUSED(weft::gather(values, ints{0, 1, 2}, values), "overlaps");
}

TEST_CASE("of equal indices in a scatter the last wins, and the other elements stay") {
  for (const std::size_t count : lengths())
    for (const std::size_t size : {1U, 7U, 5000U}) {
      const ints indices = places(count, size);
      const auto values = random_values<float>(count, 2);
      auto wanted = random_values<float>(size, 3);
      weft::buffer<float> found(wanted);
      for (std::size_t i = 0; i < count; ++i) wanted[std::size_t(indices[i])] = values[i];
      weft::scatter(values, indices, found);
      CHECK(same_rows(found.read(), wanted));
    }
}

TEST_CASE("gather and scatter store only the listed fields of a record, by indices of any width") {
  const std::vector<tagged> values{{1, 10, 0.5}, {2, 20, 1.5}, {3, 30, 2.5}};
  std::vector<tagged> output(3, {9, 90, 9});
  weft::scatter(values, std::vector<std::uint64_t>{2, 0, 2}, output);
  CHECK(output == std::vector<tagged>{{2, 90, 1.5}, {9, 90, 9}, {3, 90, 2.5}});
  CHECK_REFUSED(weft::scatter(values, std::vector<std::uint64_t>{2, 1ULL << 32, 0}, output), "index 4294967296");
  weft::gather(values, std::vector<std::uint64_t>{2, 0, 0}, output);
  CHECK(output == std::vector<tagged>{{3, 90, 2.5}, {1, 90, 0.5}, {1, 90, 0.5}});
  CHECK_REFUSED(weft::gather(values, std::vector<std::uint64_t>{2, 1ULL << 32, 0}, output), "index 4294967296");
}

TEST_CASE("a scatter that is refused changes nothing") {
  const floats values{1, 2, 3};
  floats output{7, 8}, nothing;
  CHECK_REFUSED(weft::scatter(values, ints{0, 1, 2}, output), "index 2, at position 2", "2 elements");
  CHECK_REFUSED(weft::scatter(values, ints{0, -1, 1}, output), "index -1, at position 1");
  CHECK_REFUSED(weft::scatter(values, ints{0, 0, 0}, nothing), "index 0", "0 elements");
  CHECK_REFUSED(weft::scatter(values, ints{0, 1}, output), "3 values", "2 indices");
  CHECK_REFUSED(weft::scatter(output, ints{1, 0}, output), "overlaps");
  for (const int bad : {2, -1}) {
    ints many(200, 1);
    many[100] = bad;
    CHECK_REFUSED(weft::scatter(floats(200), many, output), "at position 100");
  }
  CHECK(output == floats{7, 8});
  CHECK_NOTHROW(weft::scatter(floats{}, ints{}, nothing));
}

TEST_CASE("a histogram of integers counts each, in few bins or many") {
  on_each_thread_count([] {
    for (const std::size_t count : lengths())
      for (const std::size_t bins : {1U, 300U, 4032U, 4033U}) {
        const ints values = places(count, bins);
        std::vector<std::uint32_t> found(bins, 99), wanted(bins);
        for (const int each : values) ++wanted[std::size_t(each)];
        weft::histogram(values, found);
        CHECK(found == wanted);
      }
  });
}

TEST_CASE("a histogram refuses an integer that has no bin") {
  for (const int bins : {0, 3, 5000}) {
    std::vector<std::uint32_t> counts(std::size_t(bins), 0);
    CHECK_REFUSED(weft::histogram(ints{bins}, counts), "index " + std::to_string(bins) + ", at position 0", "bins");
    CHECK_REFUSED(weft::histogram(ints{-1, 0}, counts), "index -1, at position 0");
    CHECK_NOTHROW(weft::histogram(ints{}, counts));
  }
  ints both(4);
  CHECK_REFUSED(weft::histogram(both, std::span(reinterpret_cast<std::uint32_t*>(both.data()), 2)), "overlaps");
}

TEST_CASE("a histogram takes a byte's sign into account") {
  std::vector<std::uint32_t> counts(256);
  weft::histogram(std::vector<std::int8_t>{127, 0, 127}, counts);
  CHECK((counts[0] == 1 && counts[127] == 2));
  CHECK_REFUSED(weft::histogram(std::vector<std::int8_t>{1, -128}, counts), "index -128, at position 1");
}

TEST_CASE("a histogram's bins do not depend on the caller's rounding mode") {
  const floats edge{0.04F};
  std::vector<std::int64_t> counts(25);
  weft::histogram(edge, counts, 0, 1);  // a driver may build its kernels in the caller's mode
  std::fesetround(FE_UPWARD);
  weft::histogram(edge, counts, 0, 1);
  std::fesetround(FE_TONEAREST);
  CHECK(counts[1] == 1);
}

TEST_CASE("a histogram of floats has half-open bins, and leaves out what is outside them") {
  using counts = std::vector<std::int64_t>;
  constexpr float infinite = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
  counts found(3, 99), none;
  weft::histogram(floats{-41, std::nextafter(-41.0F, -42.0F), -0.0F, 0, 41, 82, std::nextafter(82.0F, 0.0F), nan,
                         infinite, -infinite},
                  found, -41, 82);
  CHECK(found == counts{1, 2, 2});
  CHECK_NOTHROW(weft::histogram(floats{0.5F}, none, 0, 1));

  const auto values = random_values<float>(many_rows(), 4);
  on_each_thread_count([&] {
    for (const std::size_t bins : {7U, 5001U}) {
      counts wanted(bins), all(bins);
      for (const float x : values)
        if (x >= -0.7F && x < 0.9F)
          ++wanted[std::min(std::size_t((x + 0.7F) / ((0.9F + 0.7F) / float(bins))), bins - 1)];
      weft::histogram(values, all, -0.7F, 0.9F);
      CHECK(all == wanted);
    }
  });

  for (const auto& [low, high] : {std::pair{1.0F, 1.0F}, {2, 1}, {0, infinite}, {nan, 1}, {-3e38F, 3e38F}, {0, 1e-38F}})
    CHECK(unless_refused([&, a = low, b = high] { weft::histogram(values, found, a, b); }, {"range", "3 bins"}) == "");
  CHECK(found == counts{1, 2, 2});
}

TEST_CASE("a histogram takes all the bits of 64-bit values" * large()) {
  using limits = std::numeric_limits<double>;
  using longs = std::vector<std::int64_t>;
  std::vector<std::uint32_t> counts(4);
  const double end = limits::max() / 2;
  weft::histogram(std::vector{-end, -end / 4, 0.0, std::nextafter(end, 0.0), end, limits::max(), limits::quiet_NaN()},
                  counts, -end, end);
  CHECK(counts == std::vector<std::uint32_t>{1, 1, 1, 1});
  weft::histogram(longs{3, 0, 3}, counts);
  CHECK(counts == std::vector<std::uint32_t>{1, 0, 0, 2});
  CHECK_REFUSED(weft::histogram(longs{0, 1LL << 32}, counts), "index 4294967296, at position 1");
}

TEST_CASE_FIXTURE(watched_device, "a histogram that a device refuses leaves the counts as they were" * drivers_only()) {
  driver->claimed.capabilities.wide_atomics = false;
  std::vector<std::int64_t> counts{7, 8};
  CHECK_REFUSED(weft::histogram.on(device)(floats{0.5F}, counts, 0, 1), "has no 64-bit atomics");
  CHECK(counts == std::vector<std::int64_t>{7, 8});
}

TEST_CASE("the kernels of scatter and histogram have no races, and run in turn in a queue") {
  const weft::buffer<int> indices(places(300, 7));
  const weft::buffer<float> values(random_values<float>(300, 5));
  weft::buffer<float> lasts(7), spread(300);
  std::vector<std::uint32_t> counts(7);
  CHECK(weft::validate(weft::scatter.plan(values, indices, lasts)).ok());
  CHECK(weft::validate(weft::histogram.plan(indices, counts)).ok());

  weft::queue queue;
  queue.submit(weft::scatter.plan(values, indices, lasts));
  queue.submit(weft::gather.plan(lasts, indices, spread));
  CHECK(spread.read().back() == values.read().back());
}
