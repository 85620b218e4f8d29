// What reaches a driver, and what does not.
#include <weft/weft.hpp>

#include <cstdint>

#include "../support/spy.hpp"
#include "../support/values.hpp"

using namespace tests;
using ints = std::vector<int>;
using weft::buffer;

namespace {
auto plus(const auto& values, int offset) {
  return weft::from(values).select([=](auto x) { return x + offset; });
}

constexpr std::size_t rows = 5'000, bytes = rows * sizeof(int);
}  // namespace

TEST_CASE_FIXTURE(watched_device, "a buffer moves only when it must" * drivers_only()) {
  buffer<int> zeros(rows), input(ints(rows, 1)), output(ints(rows, 7));
  plus(zeros, 1).on(device).into(output);
  CHECK(driver->uploaded == 0);
  plus(input, 1).on(device).into(output);
  CHECK(input.read()[0] == 1);
  plus(input, 2).on(device).into(output);
  plus(output, 2).on(device).into(output);
  const buffer<int> copy = output;
  CHECK(driver->uploaded == bytes);
  CHECK(driver->downloaded == 0);

  CHECK(copy.read()[0] == 5);
  CHECK(copy.read()[rows - 1] == 5);
  CHECK(driver->downloaded == bytes);

  driver->reset();
  input.write()[0] = 100;
  CHECK(plus(input, 1).on(device).to_buffer().read()[0] == 101);
  CHECK(driver->uploaded == bytes);

  driver->reset();
  plus(input, 3).on(weft::device("cpu")).into(output);
  CHECK(output.read()[1] == 4);
  CHECK(driver->downloaded == 0);
}

TEST_CASE_FIXTURE(watched_device, "a buffer follows its work from device to device" * drivers_only()) {
  buffer<int> values(rows);
  const weft::device route[] = {device, weft::default_device(), weft::device("cpu"), device, weft::device("cpu")};
  for (const weft::device each : route) plus(values, 1).on(each).into(values);
  CHECK(same_rows(values.read(), ints(rows, 5)));

  // The rest of an output is kept, wherever it was.
  ints wanted(rows, 5);
  for (std::size_t k = 0; k < std::size(route); ++k) {
    const ints head(10 - k, static_cast<int>(k));
    plus(head, 0).on(route[k]).into(values);
    std::ranges::copy(head, wanted.begin());
  }
  CHECK(same_rows(values.read(), wanted));
}

TEST_CASE_FIXTURE(watched_device,
                  "other captured values need no other kernel, and a sum is one launch" * drivers_only()) {
  const ints values(rows, 1), unused(rows);
  for (const int offset : {0, 1, -5}) {
    const auto total = weft::from(values, unused).on(device).sum([=](auto x, auto) { return x + offset; });
    CHECK(total == std::ssize(values) * (1 + offset));
  }
  CHECK(driver->loads == 1);
  CHECK(driver->launches == 3);
  CHECK(driver->uploaded == 3 * bytes);
}

TEST_CASE_FIXTURE(watched_device, "a table moves once however often it is indexed" * drivers_only()) {
  const auto greatest_pair = [&](const auto& table) {
    return weft::iota(100).on(device).max([t = weft::view(table)](auto i) { return t[i] + t[i + 1]; });
  };
  const ints ones(rows, 1);
  CHECK(greatest_pair(ones) == 2);
  CHECK(driver->uploaded == bytes);

  const buffer<int> threes = plus(ones, 2).on(device).to_buffer();
  driver->reset();
  CHECK(greatest_pair(threes) == 6);
  CHECK(driver->downloaded < bytes / 2);
}

TEST_CASE_FIXTURE(watched_device, "a device that runs out of memory says so, and stays usable" * drivers_only()) {
  const buffer<int> input(ints(rows, 1));
  buffer<int> output(ints(rows, 7));
  CHECK(plus(ints{1}, 1).on(device).to_vector() == ints{2});
  driver->largest_allocation = bytes - 1;
  CHECK_REFUSED(plus(input, 1).on(device).into(output), "out of memory");
  CHECK_REFUSED(plus(input, 1).on(device).to_vector(), "out of memory");
  CHECK(same_rows(output.read(), ints(rows, 7)));
  driver->largest_allocation = bytes;
  plus(input, 1).on(device).into(output);
  CHECK(same_rows(output.read(), ints(rows, 2)));
}

TEST_CASE_FIXTURE(watched_device,
                  "work streams through a device that has less room than it claims" * drivers_only() * large()) {
  if (is_simulated()) {
    MESSAGE("skipped: it takes more than a chunk of 64 MiB");
    return;
  }
  ints values(20'000'000, 1);
  driver->largest_allocation = 64 << 20;
  plus(values, 1).on(device).into(values);
  CHECK(std::count(values.begin(), values.end(), 2) == 20'000'000);
}

TEST_CASE_FIXTURE(watched_device, "a device without double refuses only the work that needs it" * drivers_only()) {
  driver->claimed.capabilities.double_precision = false;
  CHECK(!device.capabilities().double_precision);
  const auto reals = weft::from(std::vector{1.F, 2.F}).on(device);
  CHECK_REFUSED(reals.sum([](auto x) { return x * 0.1; }), device.name(), "double");
  CHECK(driver->launches == 0);
  CHECK(reals.sum() == 3);
  CHECK(!says(reals.plan(weft::sum()).source(weft::dialect::opencl), "double"));
}

TEST_CASE_FIXTURE(watched_device, "columns that are placed on two devices are refused" * drivers_only()) {
  CHECK_REFUSED(weft::from(weft::iota(3).on(device), weft::iota(3).on(weft::device("cpu"))), device.name(), "cpu");
}
