// Work that is cut into ranges of rows: streamed through one device, or split among a set.
#include <weft/runtime/weighing.hpp>
#include <weft/weft.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <ranges>

#include "../support/spy.hpp"
#include "../support/values.hpp"

using namespace tests;
using longs = std::vector<std::int64_t>;
using weft::buffer;

namespace {
struct reading {
  std::int16_t sensor;
  std::int32_t low, high;
};
WEFT_RECORD(reading, sensor, low, high);

constexpr std::int64_t big = 1'000'000;

std::size_t length() { return is_oclgrind() ? 12'001 : 40'001; }

/// None is 0 or over 7.
longs divisors() {
  longs all(length());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = 1 + static_cast<std::int64_t>(i * i % 7);
  return all;
}

auto numbered(const auto& values, weft::device device) {
  return weft::from(values).on(device).enumerate().select([](auto i, auto x) { return i + big / x; });
}
auto kept(const auto& values, weft::device device, std::int64_t least) {
  return numbered(values, device).where([=](auto x) { return x >= least; });
}
bool finds(const longs& values, weft::device device, std::int64_t wanted) {
  return numbered(values, device).any([=](auto x) { return x == wanted; });
}
auto looked_up(const longs& table, weft::device device) {
  return weft::iota(std::int64_t(length())).on(device).sum([t = weft::view(table), n = std::ssize(table)](auto i) {
    return t[i * 7 % n];
  });
}

longs plainly(const longs& values, std::int64_t least = 0) {
  longs all;
  for (std::int64_t i = 0; const std::int64_t each : values)
    if (const std::int64_t value = i++ + big / each; value >= least) all.push_back(value);
  return all;
}

void check_maps(weft::device device) {
  const longs input = divisors(), wanted = plainly(input);
  CHECK(same_rows(numbered(input, device).to_vector(), wanted));
  CHECK(same_rows(numbered(input, device).to_buffer().read(), wanted));

  longs output(input.size() + 1, -1), padded = wanted;
  padded.push_back(-1);
  CHECK(numbered(input, device).into(output) == input.size());
  CHECK(same_rows(output, padded));

  buffer<std::int64_t> in_place(input);
  for (int round = 0; round < 2; ++round) numbered(in_place, device).into(in_place);
  CHECK(same_rows(in_place.read(), plainly(wanted)));

  output.assign(input.size() - 1, -1);
  CHECK_REFUSED(numbered(input, device).into(output), "too short");
  CHECK(same_rows(output, longs(output.size(), -1)));
}

void check_filters(weft::device device) {
  const longs input = divisors();
  const auto rows = static_cast<std::int64_t>(input.size());
  for (const std::int64_t least : {big / 2, big + rows - 50, 2 * big}) {
    const longs wanted = plainly(input, least);
    CHECK(same_rows(kept(input, device, least).to_vector(), wanted));
    CHECK(same_rows(kept(buffer<std::int64_t>(input), device, least).to_buffer().read(), wanted));
    for (const std::size_t room : {wanted.size(), input.size()}) {
      longs output(room, -1), padded = wanted;
      padded.resize(room, -1);
      CHECK(kept(input, device, least).into(output) == wanted.size());
      CHECK(same_rows(output, padded));
    }
    if (wanted.empty()) continue;
    longs output(wanted.size() - 1, -1);
    CHECK_REFUSED(kept(input, device, least).into(output), "too short", std::to_string(wanted.size()));
    CHECK(same_rows(output, longs(output.size(), -1)));
  }
}

void check_faults(weft::device device) {
  for (const std::size_t row : {std::size_t{3}, length() / 2, length() * 9 / 10, length() - 2}) {
    longs input = divisors();
    const longs wanted = plainly(input);
    input[row] = input.back() = 0;
    const std::string place = "division by zero, at row " + std::to_string(row) + " ";
    CHECK_REFUSED(numbered(input, device).to_vector(), place);
    CHECK_REFUSED(kept(input, device, 0).to_vector(), place);
    CHECK_REFUSED(finds(input, device, -1), place);
    CHECK(finds(input, device, wanted[row - 1]));
    CHECK_REFUSED(numbered(input, device).into(input), place);
  }
  CHECK(!finds(divisors(), device, -1));
}

void check_reductions(weft::device device) {
  std::vector<float> reals(2 * length());
  std::vector<reading> records(length());
  double exact = 0;
  std::int64_t weighted = 0;
  for (std::size_t i = 0; i < reals.size(); ++i) exact += reals[i] = 1 / static_cast<float>(i % 1'013 + 1);
  for (int i = 0; reading & each : records) {
    each = {static_cast<std::int16_t>(i % 5), i, 3 * i};
    weighted += std::int64_t{i++ % 5} * (each.high - each.low);
  }
  const buffer<float> kept_reals(reals);
  const float first = weft::from(kept_reals).on(device).sum();
  CHECK(std::abs(first - exact) <= 4e-6 * exact);
  CHECK(weft::from(kept_reals).on(device).sum() == first);
  CHECK(weft::from(records).on(device).sum([](auto r) { return r.sensor * (r.high - r.low); }) == weighted);
  const buffer<reading> reversed = weft::from(records).on(device).reverse().to_buffer();
  CHECK(std::ranges::equal(reversed.read(), records | std::views::reverse, {}, &reading::high, &reading::high));
  std::vector<reading> copies(records.size());
  weft::from(records).on(device).into(copies);
  CHECK(std::ranges::equal(copies, records, {}, &reading::high, &reading::high));
  CHECK(looked_up(longs{1, 1, 1}, device) == std::int64_t(length()));
}

void check_pipelines(weft::device device) {
  check_maps(device);
  check_filters(device);
  check_faults(device);
  check_reductions(device);
}

constexpr auto add_place = weft::kernel<"add_place">(
    [](weft::thread t, weft::in<std::int64_t> from, weft::inout<std::int64_t> to, weft::arg<int> factor) {
      to[t.global_id.x] += from[t.global_id.x] * factor + t.global_id.x;
    });

void check_kernel(weft::device device) {
  const longs input = divisors();
  longs wanted(input.size() + 1, 5), range = wanted;
  buffer<std::int64_t> stored(wanted);
  for (std::size_t i = 0; i < input.size(); ++i) wanted[i] += 3 * input[i] + 2 * static_cast<std::int64_t>(i);
  for (const int factor : {1, 2}) {
    add_place.on(device)(weft::grid(input.size()), input, range, factor);
    add_place.on(factor == 1 ? weft::default_device() : device)(weft::grid(input.size()), input, stored, factor);
  }
  CHECK(same_rows(range, wanted));
  CHECK(same_rows(stored.read(), wanted));
  CHECK_REFUSED(add_place.on(device)(weft::grid(range.size()), input, range, 1), "out of bounds",
                "thread (" + std::to_string(input.size()));
}

/// It has room for a quarter of `divisors()`, besides what it needs for itself.
struct small_device : watched_device {
  const std::size_t bytes = length() * sizeof(std::int64_t);

  small_device() {
    CHECK(finds({1}, device, big));
    device.limit_memory(device.statistics().bytes_in_use + bytes / 4);
    driver->reset();
  }
};

/// Has the model take the CPU to be slow, so that other devices get a share on any machine.
class slow_host {
 public:
  slow_host() { weft::detail::this_host() = {.threads = 1, .lanes = 1}; }
  slow_host(const slow_host&) = delete;
  slow_host& operator=(const slow_host&) = delete;
  ~slow_host() { weft::detail::this_host() = real_; }

 private:
  weft::detail::model::host real_ = weft::detail::this_host();
};

/// The CPU, between two devices that claim to be fast. Oclgrind cannot be them: it has one count of groups for all
/// kernels, so two that run at once skip some.
struct trio : slow_host {
  watched_device first, last;
  weft::device set = weft::device_set({first.device, weft::device("cpu"), last.device});

  trio() {
    for (spy* const each : {first.driver, last.driver}) {
      each->claimed.kind = weft::device_kind::gpu;
      each->claimed.lanes_per_unit = each->claimed.clock_megahertz = each->claimed.gigabytes_per_second = 10'000;
    }
  }
};
}  // namespace

TEST_CASE_FIXTURE(small_device, "data streams through a device that is limited to less" * drivers_only()) {
  if (is_oclgrind()) return;  // it would take a minute
  check_pipelines(device);
}

TEST_CASE_FIXTURE(watched_device, "data streams through a device whose blocks are too small" * drivers_only()) {
  CHECK(finds({1}, device, big));
  driver->largest_allocation = driver->claimed.largest_allocation = length();
  check_maps(device);
  check_reductions(device);
}

TEST_CASE_FIXTURE(small_device, "a stream moves each byte once, and no more than it needs" * drivers_only()) {
  const longs input = divisors(), table(100, 1);
  longs output(input.size());
  numbered(input, device).into(output);
  CHECK(driver->uploaded == bytes);
  CHECK(driver->launches > 8);
  driver->reset();
  numbered(input, device).into(output);
  CHECK(driver->allocated == 0);

  driver->reset();
  CHECK(finds(input, device, big));
  CHECK(driver->uploaded <= bytes / 4);

  driver->reset();
  CHECK(looked_up(table, device) == std::ssize(input));
  CHECK(driver->uploaded == 800);
}

TEST_CASE_FIXTURE(small_device, "what cannot stream is out of memory, and changes nothing" * drivers_only()) {
  const longs input = divisors();
  longs output(input.size(), -1);
  CHECK_REFUSED(looked_up(input, device), "out of memory on " + device.name(), "any index");
  CHECK_REFUSED(weft::from(input).on(device).inclusive_scan().into(output), "out of memory");
  CHECK_REFUSED(add_place.on(device)(weft::grid(input.size()), input, output, 1), "out of memory");
  CHECK(same_rows(output, longs(input.size(), -1)));
  CHECK(same_rows(numbered(input, device).to_vector(), plainly(input)));
}

TEST_CASE_FIXTURE(trio, "a set gives what one device gives" * drivers_only()) {
  if (is_oclgrind()) return;
  check_pipelines(set);
  check_kernel(set);

  const longs input = divisors();
  longs output(input.size());
  first.driver->reset();
  weft::queue().submit(numbered(input, set).plan(weft::into(output))).wait();
  CHECK(same_rows(output, plainly(input)));
  CHECK(first.driver->launches == 1);
}

TEST_CASE_FIXTURE(trio, "a set splits by speed, among the members that can" * drivers_only()) {
  if (is_oclgrind()) return;
  const longs input = divisors();
  longs output(input.size());
  const auto plan = numbered(input, set).plan(weft::into(output));
  const std::string before = plan.explain();
  CHECK(says(before, "on private:0+cpu+private:0, split ("));
  plan.run();
  CHECK(plan.explain() == before);
  const std::size_t share = first.driver->uploaded;
  CHECK(share > 0);
  CHECK(says(before, "(" + std::to_string(share / 8) + " rows on private:0"));
  CHECK(share + last.driver->uploaded < input.size() * 8);

  first.driver->reset();
  first.driver->claimed.lanes_per_unit = first.driver->claimed.clock_megahertz = 1;
  plan.run();
  CHECK(first.driver->uploaded < share);

  last.driver->reset();
  add_place.on(set)(weft::grid(input.size()), input, output, 1);
  add_place.on(set)(weft::grid(input.size()), input, output, 2);
  CHECK(last.driver->launches == 2);
  CHECK(last.driver->loads == 1);

  last.driver->reset();
  last.driver->claimed.capabilities.subnormals = false;
  const std::vector<float> tiny(length(), 0x1p-140F);
  CHECK(says(weft::from(tiny).on(set).plan(weft::sum()).explain(), "private:0 flushes subnormals"));
  CHECK(weft::from(tiny).on(set).sum() == static_cast<float>(length()) * tiny[0]);
  CHECK(last.driver->launches == 0);
}

TEST_CASE_FIXTURE(trio, "what a set cannot split runs on the member that is best for it" * drivers_only()) {
  if (is_oclgrind()) return;
  weft::detail::this_host() = {.threads = 8, .lanes = 8};
  const longs input = divisors();
  longs output(input.size()), wanted(input.size());
  std::partial_sum(input.begin(), input.end(), wanted.begin());
  for (const weft::device each : {set, weft::device_set({first.device, last.device})}) {
    const auto plan = weft::from(input).on(each).inclusive_scan().plan(weft::into(output));
    CHECK(says(plan.explain(), (each == set ? "on cpu, chosen from " : "on private:0, chosen from ") + each.name() +
                                   " as it has earlier passes"));
    CHECK(plan.run() == input.size());
    CHECK(same_rows(output, wanted));
    CHECK((first.driver->launches > 0) == (each != set));
    CHECK(numbered(longs{1, 2}, each).to_vector() == longs{big, 1 + big / 2});
    CHECK(numbered(longs{}, each).to_vector().empty());
  }
  CHECK(last.driver->launches == 0);
  const weft::validation_report report = weft::validate(numbered(input, set).plan(weft::into(output)));
  CHECK((report.ok() && report.devices.back() == set.name()));
  CHECK(says(numbered(longs{1}, set).plan(weft::into(output)).explain(), "too few rows"));
}

TEST_CASE_FIXTURE(trio, "a member of a set streams its part, and its failure is the set's" * drivers_only()) {
  if (is_oclgrind()) return;
  const longs input = divisors();
  const auto rows = numbered(input, set);
  CHECK(same_rows(rows.to_vector(), plainly(input)));
  const std::size_t launches = last.driver->launches;
  last.driver->largest_allocation = last.driver->claimed.largest_allocation = 2'048;
  set.trim();
  CHECK(same_rows(rows.to_vector(), plainly(input)));
  CHECK(last.driver->launches > 2 * launches);
  last.driver->largest_allocation = last.driver->claimed.largest_allocation = 4'096;
  check_reductions(set);

  last.driver->largest_allocation = 0;
  set.trim();
  CHECK_REFUSED(rows.to_vector(), "out of memory");
}

TEST_CASE_FIXTURE(slow_host, "a set of all the devices gives what one gives" * drivers_only() * large()) {
  const std::vector<weft::device> all = weft::devices();
  if (says(weft::detail::environment("POCL_DEVICES"), " ") && says(weft::default_device().platform(), "Portable"))
    CHECK(weft::devices({.platform = "Portable"}).size() == 2);
  const weft::device set = weft::device_set(all);
  const longs input = divisors();
  longs output(input.size());
  const auto plan = numbered(input, set).plan(weft::into(output));
  for (const weft::device each : weft::devices({.platform = "Portable"}))
    if (!is_simulated() && weft::devices({.kind = weft::device_kind::gpu}).empty())
      CHECK(says(plan.explain(), " rows on " + each.name()));
  check_pipelines(set);
  check_kernel(set);
}
