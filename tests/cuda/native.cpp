#include <doctest/doctest.h>
#include <weft/cuda.hpp>

#include <cstdint>
#include <type_traits>
#include <vector>

#include "../support/programs.hpp"
#include "devices.hpp"

namespace {
using tests::values_of;
using weft::cuda::device_span;
using weft::detail::cuda::cudart;

static_assert(!std::ranges::range<device_span<int>> && !std::is_convertible_v<device_span<int>, int*>);
static_assert(!weft::detail::changeable_buffer<const weft::buffer<int>&> &&
              !weft::detail::changeable_buffer<weft::buffer_slice<const int>> &&
              !weft::detail::buffer_like<std::vector<int>>);

bool has_device() {
  if (cuda_tests::found().drivers.empty()) MESSAGE("skipped: ", cuda_tests::found().reason);
  return !cuda_tests::found().drivers.empty();
}

std::vector<int> fetched(const int* address, std::size_t count, cudaStream_t stream) {
  std::vector<int> values(count);
  REQUIRE(cudart().copy(values.data(), address, count * sizeof(int), cudaMemcpyDefault, stream) == cudaSuccess);
  REQUIRE(cudart().synchronize(stream) == cudaSuccess);
  return values;
}
}  // namespace

TEST_CASE("a buffer lends its CUDA pointer, and a device its stream") {
  if (!has_device()) return;
  REQUIRE(cudart().set_device(0) == cudaSuccess);
  const weft::device device("cuda");
  cudaStream_t stream = weft::cuda::stream_of(device);
  CHECK(weft::cuda::device_on(stream) == device);
  weft::buffer<int> values{1, 2, 3, 4};
  const device_span<const int> seen = weft::cuda::read(device, values.slice(1, 2));
  CHECK(fetched(seen.data, seen.size, stream) == std::vector{2, 3});

  values.write()[0] = 7;
  const device_span<int> changed = weft::cuda::write(device, values.slice(2, 1));
  REQUIRE(cudart().fill(changed.data, 0, sizeof(int), stream) == cudaSuccess);
  CHECK(values_of(values) == std::vector{7, 2, 0, 4});
  CHECK(weft::cuda::read(device, weft::buffer<int>()).data == nullptr);
  CHECK_REFUSED(weft::cuda::read(weft::device("cpu"), values), "CUDA", "cpu");
  CHECK_REFUSED(weft::cuda::stream_of(weft::device("cpu+cuda")), "one CUDA device");
  CHECK_REFUSED(weft::cuda::device_on(cudaStreamPerThread), "each thread");
}

TEST_CASE("weft works on a program's own CUDA pointer, in its own stream") {
  if (!has_device()) return;
  REQUIRE(cudart().set_device(0) == cudaSuccess);
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  REQUIRE(cudart().create_stream(&stream, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudart().allocate(&memory, 8 * sizeof(int)) == cudaSuccess);
  auto* const own = static_cast<int*>(memory);
  const weft::device device = weft::cuda::device_on(stream);
  CHECK(weft::cuda::device_on(stream) == device);
  CHECK(weft::cuda::stream_of(device) == stream);
  const weft::program_kernel add = tests::adder_on(device);
  {
    REQUIRE(cudart().fill(own, 0, 8 * sizeof(int), stream) == cudaSuccess);  // with no wait
    weft::buffer<int> borrowed = weft::cuda::borrow(device, device_span{own + 4, 3});
    add(weft::grid(3), borrowed, 5);
    CHECK(fetched(own + 3, 5, stream) == std::vector{0, 5, 5, 5, 0});
    borrowed.write()[1] = 9;
    CHECK(fetched(own + 5, 1, stream)[0] == 5);
    CHECK(weft::cuda::read(device, borrowed).data == own + 4);
    CHECK(fetched(own + 5, 1, stream)[0] == 9);
    const weft::buffer_slice<const int> fixed = weft::cuda::borrow(device, device_span<const int>{own, 8});
    CHECK(weft::from(fixed).on(device).sum() == 19);
    CHECK(weft::from(fixed).sum() == 19);
  }
  std::vector<int> on_host(4);
  CHECK_REFUSED(weft::cuda::borrow(device, device_span{on_host.data(), 4}), "not to CUDA's memory");
  CHECK_REFUSED(weft::cuda::borrow(device, device_span<int>{nullptr, 4}), "not to CUDA's memory");
  CHECK_REFUSED(weft::cuda::borrow(device, device_span{own + 1, 4}), "multiple of 16");
  CHECK_REFUSED(weft::cuda::borrow(device, device_span{own, SIZE_MAX / 2}), "no memory has room");
  CHECK(weft::cuda::borrow(device, device_span<int>{}).empty());
  if (cuda_tests::is_stand_in()) {
    CHECK_REFUSED(weft::cuda::borrow(device, device_span{own + 4, 5}), "20 bytes", "has 16");
    CHECK_REFUSED(weft::cuda::borrow(weft::device("cuda:1"), device_span{own, 4}), "device 0", "device 1");
  }
  CHECK(cudart().release(memory) == cudaSuccess);
}

TEST_CASE("a program's mapped memory is host-visible, and the null stream is the legacy one") {
  if (!has_device()) return;
  REQUIRE(cudart().set_device(0) == cudaSuccess);
  void* memory = nullptr;
  REQUIRE(cudart().allocate_on_host(&memory, sizeof(int), cudaHostAllocMapped) == cudaSuccess);
  int& own = *static_cast<int*>(memory) = 1;
  const weft::device device = weft::cuda::device_on(nullptr);
  CHECK(weft::cuda::stream_of(device) == cudaStreamLegacy);
  {
    weft::buffer<int> borrowed = weft::cuda::borrow(device, device_span{&own, 1});
    tests::adder_on(device)(weft::grid(1), borrowed, 2);
    CHECK(own == 3);
    CHECK(borrowed.read().data() == &own);
  }
  CHECK(cudart().release_on_host(memory) == cudaSuccess);
}
