#include <cuda_runtime.h>  // first, as in a program with CUDA code of its own: it overloads functions that weft imports
#include <doctest/doctest.h>
#include <weft/cuda/compiler.hpp>

#include <cstddef>
#include <string>

#include "../runtime/driver_contract.hpp"
#include "devices.hpp"

using namespace driver_contract;
using namespace cuda_tests;
namespace cuda = weft::detail::cuda;

TEST_CASE("the CUDA driver keeps the contract") { check(found()); }

TEST_CASE("NVRTC builds without a GPU") {
  const kernel_source source{R"(extern "C" __global__ void work(float* a) { a[0] = a[1] * a[2] + a[3]; })", "work"};
  CHECK(cuda::architecture_for(90) == cuda::architecture{90, false});
  CHECK(cuda::architecture_for(95) == cuda::architecture{90, true});
  CHECK(!cuda::architecture_for(30));
  CHECK(says(error_of([&] { cuda::compile(source, {30, false}); }), "gpu-architecture"));

  const std::string cubin = cuda::compile(source, {90, false});
  if (cubin.starts_with("stand-in")) {
    MESSAGE("skipped in part: the stand-in's binaries are not NVRTC's");
    return;
  }
  CHECK(cubin.starts_with("\177ELF"));
  CHECK(!says(cuda::compile(source, {90, true}), "fma."));
  CHECK(says(cuda::compile({source.text, source.entry, true}, {90, true}), "fma."));
}

TEST_CASE("the CUDA driver leaves the caller's device and last error alone") {
  if (!is_stand_in()) return;
  for (const int mine : {1, 0}) {
    REQUIRE(cuda::cudart().set_device(mine) == cudaSuccess);
    driver& other = *found().drivers.at(mine == 0 ? 1 : 0);
    check_mistakes(other);
    int current = -1;
    REQUIRE(cuda::cudart().get_device(&current) == cudaSuccess);
    CHECK(current == mine);
    CHECK(cuda::cudart().take_error() == cudaSuccess);
  }
}

TEST_CASE("a cubin for another CUDA device fails to load") {
  if (!is_stand_in()) return;
  driver &first = *found().drivers.at(0), &second = *found().drivers.at(1);
  CHECK(first.facts().identity != second.facts().identity);
  CHECK(says(error_of([&] { second.load(adding(first), first.compile(adding(first))); }), "NoKernelImage"));
}

TEST_CASE("what a pool gives up is back with the CUDA device at once") {
  if (!is_stand_in()) return;
  constexpr std::size_t mebibyte = 1 << 20;
  for (const int ordinal : {1, 0}) {
    REQUIRE(cuda::cudart().set_device(ordinal) == cudaSuccess);
    driver& device = *found().drivers.at(static_cast<std::size_t>(ordinal));
    device.memory.trim();
    const std::size_t before = used_bytes(), capacity = set_capacity(before + 6 * mebibyte);
    auto first = device.memory.take(4 * mebibyte);
    CHECK(says(error_of([&] { device.memory.take(3 * mebibyte); }), "out of memory"));
    CHECK(cuda::cudart().take_error() == cudaSuccess);
    device.clear(*first, mebibyte);
    first.reset();
    CHECK(error_of([&] { device.memory.take(3 * mebibyte); }) == "");
    CHECK(used_bytes() == before + 3 * mebibyte);
    device.memory.trim();
    CHECK(used_bytes() == before);
    set_capacity(capacity);
  }
}

TEST_CASE("a CUDA graph is built once for its kernels, and only what changes is updated") {
  if (!is_stand_in()) return;
  REQUIRE(cuda::cudart().set_device(0) == cudaSuccess);
  driver& device = *found().drivers.at(0);
  const std::string binary = device.compile(adding(device));
  auto kernel = device.load(adding(device), binary);
  const auto memory = uploaded(device, counting(group));
  std::vector<command> commands(3, adding_command(*kernel, *memory, 1));
  std::unique_ptr<weft::detail::recording_of_commands> kept;
  const stand_in_graph_counts start = count_graphs();
  const auto replayed = [&] {
    device.replay(commands, kept);
    const stand_in_graph_counts now = count_graphs();
    return std::vector{now.built - start.built, now.nodes_updated - start.nodes_updated, now.launched - start.launched};
  };
  CHECK(replayed() == std::vector{1, 0, 1});
  CHECK(replayed() == std::vector{1, 0, 2});
  commands[1] = adding_command(*kernel, *memory, 10);
  CHECK(replayed() == std::vector{1, 1, 3});
  CHECK(replayed() == std::vector{1, 1, 4});
  kernel.reset();
  kernel = device.load(adding(device), binary);  // quite likely at the same address
  commands.assign(3, adding_command(*kernel, *memory, 100));
  CHECK(replayed() == std::vector{2, 1, 5});
  kept.reset();
  CHECK(count_graphs().alive == start.alive);
  CHECK(downloaded<int>(device, *memory, group) == counting(group, 330));
}

TEST_CASE("a CUDA device's time is that of the commands alone, and its figures are in the right units") {
  if (!is_stand_in()) return;
  driver& device = *found().drivers.at(0);
  const auto memory = uploaded(device, counting(group));
  device.clear(*memory, 1);
  const auto watch = device.time([&] {
    for (int i = 0; i < 3; ++i) device.clear(*memory, 1);
    device.wait(lane::main);
    std::thread([&] { device.clear(*memory, 1); }).join();
  });
  CHECK(watch->nanoseconds() == doctest::Approx(3000).epsilon(0.001));

  CHECK(device.facts().clock_megahertz == 1500);
  CHECK(device.facts().gigabytes_per_second == 448);
  CHECK(device.facts().lanes_per_unit == 128);
  CHECK(!device.facts().shares_host_memory);
  CHECK(device.facts().capabilities.host_visible_memory);
  CHECK(!found().drivers.at(1)->facts().capabilities.host_visible_memory);
}

TEST_CASE("the calls that wait for every kernel ask a resident one to leave, and others do not") {
  if (!is_stand_in()) return;
  driver& device = *found().drivers.at(0);
  const kernel_source source{R"(extern "C" __global__ void stay() {})", "stay"};
  const std::string binary = device.compile(source);
  const auto kernel = device.load(source, binary);
  std::uint32_t leave = 1;
  const auto place = device.take_seat();
  REQUIRE(place != nullptr);
  CHECK(device.take_seat() == nullptr);  // of its two compute units

  const auto evicts = [&](const auto& action) {
    REQUIRE(place->start({kernel.get(), {}, {}}, std::atomic_ref(leave)));
    action();
    place->wait();
    return leave != 0;
  };
  std::unique_ptr<allocation> memory;
  std::unique_ptr<loaded_kernel> other;
  CHECK(evicts([&] { other = device.load(source, binary); }));
  CHECK(evicts([&] { other.reset(); }));
  CHECK(evicts([&] { memory = device.allocate(64, memory_kind::pinned); }));
  CHECK(evicts([&] { memory.reset(); }));
  CHECK_FALSE(evicts([&] { device.allocate(64, memory_kind::device), device.wait(lane::main); }));

  const cuda::residents::absence alone;
  CHECK_FALSE(place->start({kernel.get(), {}, {}}, std::atomic_ref(leave)));
}
