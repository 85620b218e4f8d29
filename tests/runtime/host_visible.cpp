#include <doctest/doctest.h>
#include <weft/program.hpp>
#include <weft/runtime/borrowing.hpp>
#include <weft/weft.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include "driver_tools.hpp"
#include "support/programs.hpp"
#include "support/spy.hpp"

using tests::values_of;

namespace {
/// Adds to each `int`, and takes nothing from the pool. Vulkan has no programs, so there it goes straight to the
/// driver.
auto adder_on(weft::device device) {
  const auto by_hand = tests::is_run_on("vulkan") ? std::nullopt : std::optional(tests::adder_on(device));
  return [=](std::size_t threads, auto&& values, int by) {
    if (by_hand) return (*by_hand)(weft::grid(threads), values, by);
    using namespace driver_contract;
    driver& own = weft::detail::driver_of(device, "a test");
    const weft::detail::array_ref array = weft::detail::buffer_access::array_of(values);
    const auto part = own.part_of(lent(array, own, true), offset_of(array), array.bytes());
    launch(own, *built(own, source_for(own, "GLOBAL int* a, int by", "a[GLOBAL_ID] += by;", sizing::any)),
           static_cast<unsigned>(threads), 1, {{part.get()}, {nullptr, static_cast<std::uint64_t>(by), sizeof(by)}});
    own.wait(lane::main);
  };
}
}  // namespace

TEST_CASE("every buffer is host-visible on the CPU, and none on a set") {
  CHECK(values_of(weft::host_visible_buffer<int>(weft::device("cpu"), 3)) == std::vector{0, 0, 0});
  CHECK(weft::host_visible_buffer<int>(weft::device("auto"), 3).size() == 3);
  if (const weft::device own = weft::default_device(); own != weft::device("cpu"))
    CHECK_REFUSED(weft::host_visible_buffer<int>(weft::device_set({weft::device("cpu"), own}), 3), "host-visible",
                  "cpu+");
}

TEST_CASE("a device that lacks host-visible memory says so" * tests::drivers_only()) {
  const tests::watched_device watched;
  watched.driver->claimed.capabilities.host_visible_memory = false;
  CHECK_REFUSED(weft::host_visible_buffer<int>(watched.device, 3), watched.device.name(), "no host-visible memory");
}

TEST_CASE("a host-visible buffer is never copied, and counts in its device's pool" * tests::drivers_only()) {
  const tests::watched_device watched;
  const weft::device device = watched.device;
  if (!device.capabilities().host_visible_memory) return;
  const auto add = adder_on(device);
  constexpr std::size_t size = 64, bytes = size * sizeof(int);
  for (int round = 0; round < 2; ++round) {
    weft::buffer<int> shared = weft::host_visible_buffer<int>(device, size);
    CHECK(values_of(shared) == std::vector<int>(size));
    std::ranges::fill(shared.write(), 5);
    add(size, shared, 10);
    shared.write()[0] -= 15;
    add(size, shared, 100);
    add(32, shared.slice(32, 32), 1000);
    CHECK(std::vector{shared.read()[0], shared.read()[31], shared.read()[63]} == std::vector{100, 115, 1115});
    CHECK(device.statistics().bytes_in_use == bytes);
  }
  CHECK(watched.driver->uploaded + watched.driver->downloaded == 0);
  CHECK(device.statistics().allocations == 1);

  weft::buffer<int> ordinary(size);
  add(size, ordinary, 1);
  CHECK(device.statistics().allocations == 2);
  device.limit_memory(bytes + 1);
  CHECK_REFUSED(weft::host_visible_buffer<int>(device, size), "out of memory", "limit");
  CHECK_REFUSED(weft::host_visible_buffer<int>(device, SIZE_MAX / 2), "no memory has room");
  CHECK(weft::host_visible_buffer<int>(device, 0).empty());
}

TEST_CASE("a host-visible buffer serves other devices as any buffer does" * tests::drivers_only()) {
  const weft::device device = weft::default_device(), other = tests::watched_device().device;
  if (!device.capabilities().host_visible_memory) return;
  weft::buffer<int> shared = weft::host_visible_buffer<int>(device, 3);
  const auto add = adder_on(device);
  add(3, shared, 1);
  adder_on(other)(2, shared, 10);
  add(1, shared.slice(1, 1), 100);
  CHECK(values_of(shared) == std::vector{11, 111, 1});
}
