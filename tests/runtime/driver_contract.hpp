// What runtime/driver.hpp promises, as one body of tests that each back end runs on its own devices.
#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/core/error.hpp>
#include <weft/runtime/driver.hpp>

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "driver_memory.hpp"
#include "driver_order.hpp"
#include "driver_shapes.hpp"
#include "driver_tools.hpp"

namespace driver_contract {
inline void check_copies(driver& device) {
  constexpr std::size_t count = 1001;
  std::vector<int> values = counting(count, 1);
  auto first = uploaded(device, values);
  const auto second = uploaded(device, counting(count, -5000));
  values.assign(count, 0);  // allowed as soon as the upload returns
  device.start_copy({second.get()}, {first.get()}, (count - 1) * sizeof(int), weft::detail::lane::main);
  first.reset();  // while the copy may be pending
  device.clear(*second, 2 * sizeof(int));
  CHECK(downloaded<int>(device, *second, 3) == std::vector{0, 0, 3});
  CHECK(downloaded<int>(device, *second, 2, count - 2) == std::vector{1000, -4000});
}

inline void check_launches(driver& device) {
  auto kernel = built(
      device, source_for(device, "GLOBAL int* a, signed char b, short c, GLOBAL const int* d, long e, float f", R"(
    SHARED int staged[64];
    staged[LOCAL_ID] = d[GLOBAL_ID];
    BARRIER;
    a[GLOBAL_ID] += staged[63 - LOCAL_ID] + b + c + INT(e >> 40) + INT(f);)"));
  constexpr unsigned groups = 5, count = groups * group;
  const auto input = uploaded(device, counting(count)), output = uploaded(device, std::vector<int>(count));
  for (int round = 0; round < 2; ++round) {
    launch(device, *kernel, groups, group,
           {{output.get()},
            {nullptr, std::bit_cast<std::uint64_t>(std::int64_t{-3}), 1},
            {nullptr, 1000, 2},
            {input.get()},
            {nullptr, std::uint64_t{20'000} << 40, 8},
            {nullptr, std::bit_cast<std::uint32_t>(300'000.0F), 4}});
  }
  kernel.reset();  // while its launches may be pending
  device.wait(weft::detail::lane::main);
  std::vector<int> expected = counting(count);
  for (int& value : expected) value = 2 * ((value ^ 63) - 3 + 1000 + 20'000 + 300'000);
  CHECK(downloaded<int>(device, *output, count) == expected);
}

inline void check_floats(driver& device) {
  const auto kernel = built(device, source_for(device, "GLOBAL float* a", R"(
    if (GLOBAL_ID != 0) return;
    PRECISE float difference = a[0] * a[0] - a[1];
    a[0] = difference; a[2] = a[2] * a[3]; a[4] = a[4] / a[5];)"));
  const auto memory = uploaded(device, std::vector{0x1.001p0F, 0x1.002p0F, 0x1p-126F, 0.5F, 5.0F, 3.0F});
  launch(device, *kernel, 1, group, {{memory.get()}});
  const auto result = downloaded<std::uint32_t>(device, *memory, 6);
  CHECK(result[0] == 0);  // 2⁻²⁴ if contracted
  if (device.facts().capabilities.subnormals) CHECK(result[2] == 0x0040'0000);
  // On Vulkan it is generated source that rounds a quotient, not the driver.
  if (device.facts().capabilities.exact_division && device.facts().language != weft::dialect::vulkan)
    CHECK(result[4] == 0x3fd5'5555);
}

inline void check_binaries(driver& device) {
  const kernel_source source = adding(device);
  const std::string binary = device.compile(source);
  CHECK(adds(device, *device.load({"not the source", source.entry}, binary), 7));

  std::string altered = binary;
  altered[altered.size() / 2] ^= 1;
  for (const std::string& damaged :
       {altered, binary.substr(0, binary.size() / 2), std::string("junk"), std::string()}) {
    CHECK(says(error_of([&] { device.load(source, damaged); }), "damaged"));
  }
  CHECK(error_of([&] { device.load({source.text, "absent"}, binary); }) != "");
  CHECK(adds(device, *device.load(source, binary), -1));
}

inline void check_mistakes(driver& device) {
  CHECK(says(error_of([&] { device.compile(source_for(device, "GLOBAL int* a", "a[0] = never_declared;")); }),
             "never_declared"));
  for (const std::size_t bytes : {std::size_t{1} << 50, std::numeric_limits<std::size_t>::max()}) {
    const std::string message = error_of([&] { device.allocate(bytes, weft::detail::memory_kind::device); });
    CHECK(says(message, "out of memory"));
    CHECK(says(message, std::to_string(bytes)));
  }
  const auto kernel = built(device, adding(device));
  const auto memory = uploaded(device, counting(group));
  CHECK(error_of([&] {
          launch(device, *kernel, 1, 2 * device.facts().capabilities.largest_group, {{memory.get()}, {nullptr, 1, 4}});
        }) != "");
  CHECK(adds(device, *kernel, 2));
}

inline void check_threads(driver& device) {
  constexpr int thread_count = 6, rounds = 40;
  const auto shared = built(device, adding(device));
  std::atomic<int> right = 0;
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (int index = 0; index < thread_count; ++index) {
    threads.emplace_back([&, index] {
      const auto own = index < 2 ? built(device, adding(device)) : nullptr;
      for (int round = 0; round < rounds; ++round) right += adds(device, own ? *own : *shared, index * rounds + round);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == thread_count * rounds);
}

inline void check_fork(driver& device) {
  auto memory = uploaded(device, counting(group));
  const pid_t child = fork();
  if (child == 0) {
    memory.reset();
    std::_Exit(says(error_of([&] { device.wait(weft::detail::lane::main); }), "forked child") ? EXIT_SUCCESS
                                                                                              : EXIT_FAILURE);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

// Made before any driver starts, so destroyed after the driver's own exit handlers. The exit status is their check.
inline std::vector<std::unique_ptr<allocation>> memory_left_at_exit;
inline std::vector<std::unique_ptr<loaded_kernel>> kernels_left_at_exit;

inline void leave_work_at_exit(driver& device) {
  const auto& memory = memory_left_at_exit.emplace_back(uploaded(device, counting(group)));
  const auto& kernel = kernels_left_at_exit.emplace_back(built(device, adding(device)));
  CHECK(adds(device, *kernel, 1));
  launch(device, *kernel, 1, group, {{memory.get()}, {nullptr, 1, 4}});
}

/// Says so if there is no device, and then checks only that there is a reason.
inline void check(const weft::detail::discovery& found) {
  // Vulkan also says why it leaves out some of its devices.
  if (found.drivers.empty() || found.drivers[0]->facts().language != weft::dialect::vulkan)
    REQUIRE(found.drivers.empty() != found.reason.empty());
  if (found.drivers.empty()) {
    MESSAGE("skipped: ", found.reason);
    return;
  }
  const auto on_each = [&](void (*body)(driver&)) {
    for (const auto& device : found.drivers) {
      INFO(device->facts().description);
      body(*device);
    }
  };
  SUBCASE("copies are made in order") { on_each(check_copies); }
  SUBCASE("launches take arrays and scalars of each size") { on_each(check_launches); }
  SUBCASE("launches have three dimensions") { on_each(check_dimensions); }
  SUBCASE("shared memory can be sized at launch, up to the device's limit") { on_each(check_shared_memory); }
  SUBCASE("a launch may reach each limit, and not pass it") { on_each(check_limits); }
  SUBCASE("the facts are whole") { on_each(check_facts); }
  SUBCASE("a part is some of its whole") { on_each(check_parts); }
  SUBCASE("pinned memory is an end of copies") { on_each(check_pinned); }
  SUBCASE("host-visible memory needs no copy") { on_each(check_host_visible); }
  SUBCASE("copies go aside") { on_each(check_aside); }
  SUBCASE("commands are timed") { on_each(check_time); }
  SUBCASE("commands are replayed as they now are") { on_each(check_replay); }
  SUBCASE("floats follow IEEE 754") { on_each(check_floats); }
  SUBCASE("a binary loads without its source, unless it is damaged") { on_each(check_binaries); }
  SUBCASE("mistakes are errors that leave the device usable") { on_each(check_mistakes); }
  SUBCASE("many threads share a device and a kernel") { on_each(check_threads); }
  SUBCASE("a forked child gets an error") { on_each(check_fork); }
  SUBCASE("memory and kernels may outlive main") { on_each(leave_work_at_exit); }
}
}  // namespace driver_contract
