// The stand-in is worth something only if it refuses what hardware would, and computes what hardware should.
#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "../runtime/driver_contract.hpp"
#include "devices.hpp"

using namespace driver_contract;
using namespace cuda_tests;

namespace {
kernel_source kernel_of(const std::string& body) {
  return {R"(
template <class T, int N> struct alignas(sizeof(T) * N) wide { T at[N]; };
__device__ __forceinline__ float quick(float x) { return __expf(x) + __logf(x + 1); }
template <class T> __device__ __noinline__ T every(T x) {
  return fabs(-x) + floor(x) + ceil(x) + trunc(x) + rint(x) + sqrt(x) + fma(x, x, x) + pow(x, x) + exp(x - 1) + log(x) +
         sin(x - 1) + cos(x - 1) + tanh(x - 1) + erf(x - 1);
}
extern "C" __global__ void __launch_bounds__(64) work(int* a, int one) {
  const int t = threadIdx.x;
)" + body + "\n}\n",
          "work"};
}

/// What `body` leaves in an array that counted from 0 to 63.
std::vector<int> result_of(const std::string& body, unsigned groups = 1, unsigned group_size = group) {
  driver& device = *found().drivers.at(0);
  const auto memory = uploaded(device, counting(group));
  const auto kernel = built(device, kernel_of(body));
  launch(device, *kernel, groups, group_size, {{memory.get()}, {nullptr, 1, sizeof(int)}});
  try {
    return downloaded<int>(device, *memory, group);
  } catch (const weft::error&) {
    recover();
    device.wait();
    throw;
  }
}

std::string fault_of(const std::string& body) {
  return error_of([&] { result_of(body); });
}
}  // namespace

TEST_CASE("the stand-in has the built-in functions") {
  if (!is_stand_in()) return;
  const auto result = result_of(R"(
    const int lane = (t + 1) % 32;
    a[t] = __shfl_sync(0xffffffffu, t, lane) + (int)(__shfl_sync(0xffffffffu, (long long)t << 40, lane) >> 40) +
           (int)__shfl_sync(0xffffffffu, (float)t, lane) + (int)__shfl_sync(0xffffffffu, (double)t, lane);
    if (t == 0) a[0] = (int)(every((float)one) + every((double)one) + quick(one - 1));
    if (t == 1) a[1] = __popc(__float_as_uint(__uint_as_float(7u * one))) + __umulhi(one << 30, 400) +
                       __popcll(__double_as_longlong(__longlong_as_double(31ll * one << 32))) + __umul64hi(1ull * one << 63, 2000);
  )");
  CHECK(result[0] == 11 + 11 + 1);
  CHECK(result[1] == 3 + 100 + 5 + 1000);
  CHECK(result[2] == 4 * 3);
  CHECK(result[63] == 4 * 32);
}

TEST_CASE("the stand-in reports bad accesses") {
  if (!is_stand_in()) return;
  CHECK(says(fault_of("a[t + one] = 0;"), "outside the arrays in kernel work, block 0, thread 63"));
  CHECK(says(fault_of("if (t == 0) a[0] = ((const wide<int, 4>*)a)[-one].at[3];"), "outside the arrays"));
  CHECK(says(fault_of("__shared__ int s[64]; s[t + one] = t; a[t] = s[t];"), "outside a shared"));
  CHECK(says(fault_of("const wide<int, 4> w = *(const wide<int, 4>*)(a + one); a[t] = w.at[0];"), "Misaligned"));
  CHECK(says(fault_of("*(wide<int, 2>*)(a + one) = wide<int, 2>{{t, t}};"), "Misaligned"));
  CHECK(result_of("if (t == 0) *(wide<int, 4>*)a = *(const wide<int, 4>*)(a + 60 * one);")[3] == 63);

  driver& device = *found().drivers.at(0);
  const auto memory = device.allocate(sizeof(int));
  CHECK(says(error_of([&] { downloaded<int>(device, *memory, 1, 1); }), "InvalidValue"));
  const auto elsewhere = found().drivers.at(1)->allocate(sizeof(int));
  CHECK(says(error_of([&] { device.copy(*memory, *elsewhere, sizeof(int)); }), "InvalidValue"));
}

TEST_CASE("the stand-in reports divergence and launches over the limits") {
  if (!is_stand_in()) return;
  CHECK(says(fault_of("if (t < one) return; __syncthreads();"), "divergent barrier"));
  CHECK(says(fault_of("if (t < 32 * one) __syncthreads();\nelse __syncthreads();"), "divergent barrier"));
  CHECK(says(fault_of("if (t < one) a[t] = __shfl_sync(0xffffffffu, t, 0);"), "divergent shuffle"));
  CHECK(says(error_of([] { result_of("", 1, 2 * group); }), "could not launch"));
  CHECK(says(error_of([] { result_of("", 1U << 31); }), "could not launch"));
}

TEST_CASE("the stand-in promises no order of blocks, and no contents of fresh memory") {
  if (!is_stand_in()) return;
  const auto turns = result_of("a[1 + blockIdx.x] = ++a[0];", group - 1, 1);
  CHECK(turns[0] == group - 1);
  CHECK(std::vector(turns.begin() + 1, turns.end()) != counting(group - 1, 1));
  CHECK(result_of("__shared__ int s[64]; a[t] = s[t]; s[t] = 0;", 2)[0] != 0);
  driver& device = *found().drivers.at(0);
  CHECK(downloaded<std::uint8_t>(device, *device.allocate(1), 1)[0] != 0);
}
