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

TEST_CASE("the CUDA pool gives its free memory back before reporting that there is none") {
  if (!is_stand_in()) return;
  constexpr std::size_t mebibyte = 1 << 20;
  driver& device = *found().drivers.at(0);
  const std::size_t capacity = set_capacity(64 * mebibyte);
  auto first = device.allocate(40 * mebibyte, weft::detail::memory_kind::device);
  CHECK(says(error_of([&] { device.allocate(30 * mebibyte, weft::detail::memory_kind::device); }), "out of memory"));
  CHECK(cuda::cudart().take_error() == cudaSuccess);
  first.reset();
  CHECK(error_of([&] { device.allocate(30 * mebibyte, weft::detail::memory_kind::device); }) == "");
  set_capacity(capacity);
}
