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
#include <initializer_list>
#include <limits>
#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace driver_contract {
using weft::detail::allocation;
using weft::detail::driver;
using weft::detail::kernel_argument;
using weft::detail::kernel_source;
using weft::detail::loaded_kernel;

/// The message of the `weft::error` that `action` throws; empty if it returns.
std::string error_of(const auto& action) {
  try {
    action();
  } catch (const weft::error& failure) {
    return failure.what();
  }
  return {};
}

inline bool says(const std::string& message, const std::string& part) {
  return message.find(part) != std::string::npos;
}

template <class T>
std::unique_ptr<allocation> uploaded(driver& device, const std::vector<T>& values) {
  auto memory = device.allocate(values.size() * sizeof(T));
  device.upload(*memory, values.data(), values.size() * sizeof(T));
  return memory;
}

template <class T>
std::vector<T> downloaded(driver& device, const allocation& memory, std::size_t count, std::size_t first = 0) {
  std::vector<T> values(count);
  device.download(values.data(), memory, first * sizeof(T), count * sizeof(T));
  return values;
}

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline std::unique_ptr<loaded_kernel> built(driver& device, const kernel_source& source) {
  return device.load(source, device.compile(source));
}

inline void launch(driver& device, const loaded_kernel& kernel, unsigned groups, unsigned group_size,
                   std::initializer_list<kernel_argument> arguments) {
  device.launch(kernel, {{groups, 1, 1}, {group_size, 1, 1}}, {arguments.begin(), arguments.size()});
}

inline constexpr unsigned group = 64;

/// A kernel in either dialect, for groups of `group` threads.
inline kernel_source source_for(const driver& device, const std::string& parameters, const std::string& body) {
  const char* const cuda = R"(
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define LOCAL_ID threadIdx.x
#define GLOBAL_ID (blockIdx.x * 64 + threadIdx.x)
extern "C" __global__ void __launch_bounds__(64) work()";
  const char* const opencl = R"(
#pragma OPENCL FP_CONTRACT OFF
#define GLOBAL __global
#define SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_ID get_local_id(0)
#define GLOBAL_ID get_global_id(0)
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void work()";
  return {(device.facts().language == weft::dialect::cuda ? cuda : opencl) + parameters + ") {\n" + body + "\n}\n",
          "work"};
}

inline kernel_source adding(const driver& device) {
  return source_for(device, "GLOBAL int* a, int step", "a[GLOBAL_ID] += step;");
}

inline bool adds(driver& device, const loaded_kernel& kernel, int step) {
  const auto memory = uploaded(device, counting(group));
  launch(device, kernel, 1, group, {{memory.get()}, {nullptr, static_cast<std::uint64_t>(step), sizeof step}});
  return downloaded<int>(device, *memory, group) == counting(group, step);
}

inline void check_copies(driver& device) {
  constexpr std::size_t count = 1001;
  std::vector<int> values = counting(count, 1);
  auto first = uploaded(device, values);
  const auto second = uploaded(device, counting(count, -5000));
  values.assign(count, 0);  // allowed as soon as the upload returns
  device.copy(*second, *first, (count - 1) * sizeof(int));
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
    a[GLOBAL_ID] += staged[63 - LOCAL_ID] + b + c + (int)(e >> 40) + (int)f;)"));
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
  device.wait();
  std::vector<int> expected = counting(count);
  for (int& value : expected) value = 2 * ((value ^ 63) - 3 + 1000 + 20'000 + 300'000);
  CHECK(downloaded<int>(device, *output, count) == expected);
}

inline void check_floats(driver& device) {
  const auto kernel = built(device, source_for(device, "GLOBAL float* a", R"(
    if (GLOBAL_ID == 0) { a[0] = a[0] * a[0] - a[1]; a[2] = a[2] * a[3]; a[4] = a[4] / a[5]; })"));
  const auto memory = uploaded(device, std::vector{0x1.001p0F, 0x1.002p0F, 0x1p-126F, 0.5F, 5.0F, 3.0F});
  launch(device, *kernel, 1, group, {{memory.get()}});
  const auto result = downloaded<std::uint32_t>(device, *memory, 6);
  CHECK(result[0] == 0);  // 2⁻²⁴ if contracted
  if (device.facts().capabilities.subnormals) CHECK(result[2] == 0x0040'0000);
  if (device.facts().capabilities.exact_division) CHECK(result[4] == 0x3fd5'5555);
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
    const std::string message = error_of([&] { device.allocate(bytes); });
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
    std::_Exit(says(error_of([&] { device.wait(); }), "forked child") ? EXIT_SUCCESS : EXIT_FAILURE);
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
  SUBCASE("floats follow IEEE 754") { on_each(check_floats); }
  SUBCASE("a binary loads without its source, unless it is damaged") { on_each(check_binaries); }
  SUBCASE("mistakes are errors that leave the device usable") { on_each(check_mistakes); }
  SUBCASE("many threads share a device and a kernel") { on_each(check_threads); }
  SUBCASE("a forked child gets an error") { on_each(check_fork); }
  SUBCASE("memory and kernels may outlive main") { on_each(leave_work_at_exit); }
}
}  // namespace driver_contract
