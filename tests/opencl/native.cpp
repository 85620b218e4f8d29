#include <doctest/doctest.h>
#include <weft/opencl.hpp>

#include <cstdint>
#include <numeric>
#include <vector>

#include "../support/programs.hpp"

namespace {
namespace cl = weft_cl;
using tests::values_of;
using weft::grid;
using weft::opencl::device_span;
using weft::opencl::memory;

static_assert(!std::is_convertible_v<memory<int>, memory<float>> && !std::ranges::range<device_span<int>>);

doctest::skip opencl_only() { return {!tests::is_run_on("opencl")}; }

cl::CommandQueue queue_of(weft::device device) { return cl::CommandQueue(weft::opencl::queue_of(device), true); }

std::vector<int> fetched(const cl::CommandQueue& queue, cl_mem buffer, std::size_t first, std::size_t count) {
  std::vector<int> values(count);
  queue.enqueueReadBuffer(cl::Buffer(buffer, true), CL_TRUE, first * sizeof(int), count * sizeof(int), values.data());
  return values;
}
}  // namespace

TEST_CASE("a result that streams reaches borrowed memory" * opencl_only() * tests::large()) {
  const weft::device device = weft::default_device();
  const cl::CommandQueue queue = queue_of(device);
  constexpr std::size_t size = 100'000;
  const cl::Buffer own(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, size * sizeof(int));
  auto output = weft::opencl::borrow(device, memory<int>{own(), size});
  device.limit_memory(device.statistics().bytes_in_use + size * sizeof(int) / 2);
  weft::from(std::vector<int>(size, 7)).into(output);
  device.limit_memory(SIZE_MAX);
  CHECK(fetched(queue, own(), size - 1, 1)[0] == 7);
}

TEST_CASE("a buffer lends its cl_mem, and a device its queue" * opencl_only()) {
  const weft::device device = weft::default_device();
  const cl::CommandQueue queue = queue_of(device);
  CHECK(weft::opencl::device_on(queue()) == device);
  weft::buffer<int> values{1, 2, 3, 4};
  const memory<const int> seen = weft::opencl::read(device, values.slice(1, 2));
  CHECK(fetched(queue, seen.handle, seen.first, seen.size) == std::vector{2, 3});

  values.write()[0] = 7;
  const memory<int> changed = weft::opencl::write(device, values.slice(2, 1));
  queue.enqueueFillBuffer(cl::Buffer(changed.handle, true), 9, changed.first * sizeof(int), sizeof(int));
  CHECK(values_of(values) == std::vector{7, 2, 9, 4});
  CHECK(weft::opencl::read(device, weft::buffer<int>()).handle == nullptr);
  CHECK_REFUSED(weft::opencl::read_pointer(device, values), "has no pointer");
  CHECK_REFUSED(weft::opencl::read(weft::device("cpu"), values), "OpenCL", "cpu");

  weft::queue later(device);
  later.submit(tests::adder_on(device).plan(grid(1), values, 10));
  CHECK(fetched(queue, weft::opencl::read(device, values).handle, 0, 1)[0] == 17);

  if (!device.capabilities().host_visible_memory) return;
  weft::buffer<int> shared = weft::host_visible_buffer<int>(device, 4);
  CHECK(weft::opencl::write_pointer(device, shared.slice(1, 2)).data == shared.read().data() + 1);
  CHECK_REFUSED(weft::opencl::write(device, shared), "has no cl_mem");
}

TEST_CASE("weft works on a program's own cl_mem, in its own context and queue" * opencl_only()) {
  const cl::Device hardware = queue_of(weft::default_device()).getInfo<CL_QUEUE_DEVICE>();
  const cl::Context context(hardware);
  const cl::CommandQueue queue(context, hardware);
  const weft::device device = weft::opencl::device_on(queue());
  CHECK(weft::opencl::device_on(queue()) == device);
  CHECK(weft::opencl::queue_of(device) == queue());
  const weft::program_kernel add = tests::adder_on(device);

  const std::size_t step = hardware.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8 / sizeof(int), size = 4 * step;
  cl::Buffer own(context, CL_MEM_READ_WRITE, size * sizeof(int));
  queue.enqueueFillBuffer(own, 1, 0, size * sizeof(int));  // with no wait
  weft::buffer<int> borrowed = weft::opencl::borrow(device, memory<int>{own(), 3, step});
  add(grid(3), borrowed, 4);
  CHECK(fetched(queue, own(), step - 1, 5) == std::vector{1, 5, 5, 5, 1});
  borrowed.write()[1] = 9;
  CHECK(fetched(queue, own(), step + 1, 1)[0] == 5);
  static_cast<void>(weft::opencl::read(device, borrowed));
  CHECK(fetched(queue, own(), step + 1, 1)[0] == 9);
  {
    const cl_buffer_region region{2 * step * sizeof(int), 2 * step * sizeof(int)};
    const cl::Buffer part = own.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    weft::buffer<int> in_part = weft::opencl::borrow(device, memory<int>{part(), 2 * step});
    add(grid(1), in_part.slice(step, 1), 10);
    CHECK(fetched(queue, own(), 3 * step - 1, 3) == std::vector{1, 11, 1});
    CHECK(in_part.read()[step] == 11);
  }
  CHECK_REFUSED(weft::opencl::borrow(weft::default_device(), memory<int>{own(), 1}), "another context");
  CHECK_REFUSED(weft::opencl::borrow(device, memory<int>{own(), size + 1}), "cannot be borrowed from a cl_mem of");
  CHECK_REFUSED(weft::opencl::borrow(device, memory<int>{own(), 1, size + step}), "cannot be borrowed from");
  CHECK_REFUSED(weft::opencl::borrow(device, memory<int>{own(), 1, 1}), "multiple of");
  CHECK_REFUSED(weft::opencl::borrow(device, memory<int>{nullptr, 1}), "null");
  own = cl::Buffer();
  add(grid(3), borrowed, 1);
  CHECK(values_of(borrowed) == std::vector{6, 10, 6});

  int constants[] = {3, 4};
  const cl::Buffer fixed(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof(constants), &constants);
  CHECK(weft::from(weft::opencl::borrow(device, memory<const int>{fixed(), 2})).on(device).sum() == 7);
  CHECK_REFUSED(weft::opencl::borrow(device, memory<int>{fixed(), 2}), "read-only");
  const cl::Buffer hidden(context, CL_MEM_HOST_NO_ACCESS, sizeof(int));
  CHECK_REFUSED(weft::opencl::borrow(device, memory<int>{hidden(), 1}), "may not read");

  weft::detail::driver& driver = weft::detail::driver_of(device, "a test");
  CHECK(driver.time([&] { add(grid(3), borrowed, 1); }) == nullptr);
  CHECK_REFUSED(weft::opencl::device_on(nullptr), "null queue");
  if ((hardware.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) return;
  const cl::CommandQueue loose(context, hardware, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  CHECK_REFUSED(weft::opencl::device_on(loose()), "out of order");
}

TEST_CASE("USM pointers are made, lent and borrowed where the platform has them" * opencl_only()) {
  const weft::device device = weft::default_device();
  alignas(16) int on_host[4] = {};
  if (!weft::detail::opencl::driver_of(device).own_context().pointers.is_usm) {
    CHECK_REFUSED(weft::opencl::usm_buffer<int>(device, 4), "cl_intel_unified_shared_memory");
    CHECK_REFUSED(weft::opencl::borrow(device, device_span{on_host, 4}), "cl_intel_unified_shared_memory");
    return;
  }
  const weft::program_kernel add = tests::adder_on(device);
  weft::buffer<int> made = weft::opencl::usm_buffer<int>(device, 64);
  made.write()[5] = 1;
  add(grid(64), made, 2);
  add(grid(1), made.slice(5, 1), 10);
  const device_span<int> lent = weft::opencl::write_pointer(device, made);
  CHECK(lent.data != made.read().data());
  weft::buffer<int> borrowed = weft::opencl::borrow(device, device_span{lent.data + 4, 3});
  add(grid(3), borrowed, 100);
  CHECK(values_of(borrowed) == std::vector{102, 113, 102});
  CHECK_REFUSED(weft::opencl::borrow(device, device_span{lent.data + 4, 1 << 20}), "a pointer that has");
  CHECK_REFUSED(weft::opencl::borrow(device, device_span{lent.data + 1, 1}), "multiple of 16");
  CHECK_REFUSED(weft::opencl::borrow(device, device_span{on_host, 4}), "not to unified shared memory");

  weft::buffer<int> shared = weft::host_visible_buffer<int>(device, 4);
  CHECK(weft::opencl::borrow(device, weft::opencl::read_pointer(device, shared)).read().data() == shared.read().data());
}

TEST_CASE("an OpenCL kernel may have vectors, constants and a required group, but no image" * opencl_only()) {
  const weft::program program(weft::default_device(), R"(
    kernel __attribute__((reqd_work_group_size(2, 1, 1))) void shift(global float2* a, constant float* by, float2 more) {
      a[get_global_id(0)] += *by + more * (float)get_local_size(0);
    }
    kernel void sample(sampler_t how, global float3* a, global void* anything) {})");
  const weft::program_kernel shift = program.kernel("shift");
  CHECK(shift.signature() == "shift(float2*, const float*, float2)");
  std::vector<float> values(8);
  const std::vector<float> by{100};
  const weft::vec<float, 2> more{1, 2};
  shift(grid(4), values, by, more);
  CHECK(std::vector(values.begin() + 6, values.end()) == std::vector<float>{102, 104});
  CHECK_REFUSED(shift(grid(4).group(4), values, by, more), "shift", "requires groups of 2 x 1 x 1");
  CHECK_REFUSED(shift(grid(3), values, by, more), "shift", "not a multiple");
  CHECK_REFUSED(shift(grid(4), values, by, 1.0F), "argument 3", "shift", "4 bytes and not 8");
  CHECK_REFUSED(shift(grid(4), values, by, (weft::vec<int, 2>{})), "argument 3", "shift");
  CHECK_REFUSED(program.kernel("sample")(grid(1), 0, values, values), "argument 1", "sample",
                "no argument of that kind");
}
