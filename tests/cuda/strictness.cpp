// The stand-in is worth something only if it refuses what hardware would, and computes what hardware should.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "snippets.hpp"

using namespace cuda_tests;

TEST_CASE("the stand-in has the built-in functions") {
  if (!is_stand_in()) return;
  const auto result = result_of(R"(
    const int lane = (t + 1) % 32;
    a[t] = __shfl_sync(0xffffffffu, t, lane) + (int)(__shfl_sync(0xffffffffu, (long long)t << 40, lane) >> 40) +
           (int)__shfl_sync(0xffffffffu, (float)t, lane) + (int)__shfl_sync(0xffffffffu, (double)t, lane);
    if (t == 0) a[0] = (int)(every((float)one) + every((double)one) + quick(one - 1));
    if (t == 1) a[1] = __popc(__float_as_uint(__uint_as_float(7u * one))) + __umulhi(one << 30, 400) +
                       __popcll(__double_as_longlong(__longlong_as_double(31ll * one << 32))) + __umul64hi(1ull * one << 63, 2000);
    if (t == 4) a[4] = __fdiv_rn(__fmul_rn(__fsub_rn(__fadd_rn(one, 9), 4), 8), 2) + __fmaf_rn(__fsqrt_rn(9 * one), 100, __frcp_rn(0.5f));
    if (t == 5) a[5] = __ddiv_rn(__dmul_rn(__dsub_rn(__dadd_rn(one, 9), 4), 8), 2) + __fma_rn(__dsqrt_rn(9 * one), 100, __drcp_rn(0.5));
    if (t == 6) a[6] = squares[3 * one] + __float_as_int(__int_as_float(20 * one));
  )");
  CHECK(result[0] == 11 + 11 + 1);
  CHECK(result[1] == 3 + 100 + 5 + 1000);
  CHECK(result[2] == 4 * 3);
  CHECK(result[4] == 24 + 302);
  CHECK(result[5] == 24 + 302);
  CHECK(result[6] == 9 + 20);
  CHECK(result[63] == 4 * 32);
}

TEST_CASE("the stand-in reports bad accesses") {
  if (!is_stand_in()) return;
  CHECK(says(fault_of("a[t + one] = 0;"), "outside the arrays in kernel work, block 0, thread 63"));
  CHECK(says(fault_of("if (t == 0) a[0] = ((const wide<int, 4>*)a)[-one].at[3];"), "outside the arrays"));
  CHECK(says(fault_of("__shared__ int s[64]; s[t + one] = t; a[t] = s[t];"), "outside a shared"));
  CHECK(says(fault_of("a[t] = squares[4 * one];"), "an index outside"));
  CHECK(says(fault_of("weft_shared[t] = 0;", {{1, 1, 1}, {2, 1, 3}, 5 * sizeof(std::uint64_t)}),
             "outside the arrays in kernel work, block 0, thread (1, 0, 2)"));
  CHECK(says(fault_of("atomicAdd(a + t + one, 1);"), "outside the arrays"));
  CHECK(says(fault_of("a[t] = ((volatile int*)a)[t + one];"), "outside the arrays"));
  CHECK(says(fault_of("atomicAdd((unsigned long long*)(a + one), 1);"), "Misaligned"));
  CHECK(says(fault_of("int mine = 0; atomicAdd(one ? &mine : a, 1);"), "atomic on a local"));
  CHECK(says(fault_of("const wide<int, 4> w = *(const wide<int, 4>*)(a + one); a[t] = w.at[0];"), "Misaligned"));
  CHECK(says(fault_of("*(wide<int, 2>*)(a + one) = wide<int, 2>{{t, t}};"), "Misaligned"));
  CHECK(result_of("if (t == 0) *(wide<int, 4>*)a = *(const wide<int, 4>*)(a + 60 * one);")[3] == 63);

  driver& device = *found().drivers.at(0);
  const auto memory = device.allocate(sizeof(int), weft::detail::memory_kind::device);
  CHECK(says(error_of([&] { downloaded<int>(device, *memory, 1, 1); }), "InvalidValue"));
  const auto elsewhere = found().drivers.at(1)->allocate(sizeof(int), weft::detail::memory_kind::device);
  CHECK(says(
      error_of([&] { device.start_copy({memory.get()}, {elsewhere.get()}, sizeof(int), weft::detail::lane::main); }),
      "InvalidValue"));
}

TEST_CASE("the stand-in reports divergence") {
  if (!is_stand_in()) return;
  CHECK(says(fault_of("if (t < one) return; __syncthreads();"), "divergent barrier"));
  CHECK(says(fault_of("if (t < 32 * one) __syncthreads(); else __syncthreads();"), "divergent barrier"));
  CHECK(says(fault_of("if (t < one) a[t] = __shfl_sync(0xffffffffu, t, 0); __syncthreads();"), "divergent shuffle"));
  CHECK(says(fault_of("if (t < one) __syncwarp();\nelse __syncwarp();"), "divergent shuffle"));
}

TEST_CASE("the stand-in's warps may be partial, or lose threads that return") {
  if (!is_stand_in()) return;
  const auto result = result_of(R"(
    if (t == 2) return;
    weft_shared[t] = t;
    __syncwarp();
    const int votes = __ballot_sync(0xffffffffu, t % 2 == 0), next = __shfl_sync(0xffffffffu, t, t + 1, 4);
    a[t] = t % 32 == 0 ? votes : t == 5 ? weft_shared[4] * weft_shared[6] : next;
  )",
                                {{1, 1, 1}, {3, 7, 2}, group * sizeof(std::uint64_t)});
  constexpr int garbage = static_cast<int>(0xa5a5'a5a5);
  CHECK(std::vector(result.begin(), result.begin() + 8) == std::vector{0x5555'5551, garbage, 2, 0, 5, 24, 7, 4});
  CHECK(result[32] == 0x155);
  CHECK(std::vector(result.begin() + 39, result.begin() + 43) == std::vector{36, 41, garbage, 42});
}

TEST_CASE("the stand-in has CUDA's atomics, and no others") {
  if (!is_stand_in()) return;
  // Each atomic of a chain checks what the one before it left.
  const auto result = result_of(R"(
#define START(T) T* const p = (T*)memory; *p = 12; a[62] += 1;
#define STEP(call, old) a[63] += call != (old);
#define BITS(T, S) { START(T) STEP(atomicMin##S(p, (T)-3), 12) STEP(atomicMax##S(p, (T)14), (T)-3 < 0 ? (T)-3 : 12) \
  STEP(atomicAnd##S(p, (T)7), 14) STEP(atomicOr##S(p, (T)10), 6) STEP(atomicXor##S(p, (T)3), 14) STEP(*p, 13) }
#define SWAP(T, S) { START(T) STEP(atomicCAS##S(p, 11, 1), 12) STEP(atomicCAS##S(p, 12, 2), 12) STEP(atomicExch##S(p, 3), 2) STEP(*p, 3) }
#define ADD(T, S) { START(T) STEP(atomicAdd##S(p, (T)-2), 12) STEP(*p, 10) }
#define ALL(S) BITS(int, S) BITS(unsigned, S) BITS(long long, S) BITS(unsigned long long, S) \
  SWAP(int, S) SWAP(unsigned, S) SWAP(unsigned long long, S) ADD(unsigned long long, S) ADD(int, S) ADD(float, S) ADD(double, S)
    void* const memory = a;
    a[62] = a[63] = 0;
    ALL() ALL(_block) ALL(_system)
    __shared__ float tiny;
    tiny = *(float*)(a + 2) = 0;
    atomicAdd(&tiny, __int_as_float(one));
    atomicAdd((float*)(a + 2), __int_as_float(one));
    a[3] = __float_as_int(atomicExch(&tiny, 0));
  )",
                                {});
  CHECK(result[62] == 3 * 11);
  CHECK(result[63] == 0);
  CHECK(result[2] == 0);  // a subnormal, flushed in global memory
  CHECK(result[3] == 1);
  CHECK(says(fault_of("atomicAdd((long long*)a, 1LL);"), "did not build"));
}

TEST_CASE("the stand-in's threads interleave, so that one can wait for another of its block") {
  if (!is_stand_in()) return;
  const auto result = result_of(R"(
    __shared__ volatile int turn;
    if (t == 0) turn = 63, a[1] = a[2] = a[3] = 0;
    __syncthreads();
    for (int seen = ((volatile int*)a)[0]; atomicCAS(a, seen, seen + 1) != seen; seen = ((volatile int*)a)[0]) atomicAdd(a + 1, 1);
    while (turn != t) {}
    a[2] += a[2] == 63 - t;
    __threadfence_block(), __threadfence(), __threadfence_system();
    turn = t - 1;
    const long long start = clock64();
    __nanosleep(1000);
    if (clock64() - start >= 1000) atomicAdd(a + 3, 1);
  )");
  CHECK(result[0] == group);
  CHECK(result[1] > 0);  // retries
  CHECK(result[2] == group);
  CHECK(result[3] == group);
}

// The driver would refuse these launches itself, so they go to the runtime directly.
TEST_CASE("the stand-in refuses launches over CUDA's limits") {
  if (!is_stand_in()) return;
  namespace cuda = weft::detail::cuda;
  driver& device = *found().drivers.at(0);
  const auto memory = uploaded(device, counting(1));
  const auto loaded = built(device, {R"(extern "C" __global__ void work(int* a) {
    __shared__ volatile char bytes[1001];
    __shared__ volatile double total;
    if (*a != 0) total = bytes[*a];
  })",
                                     "work"});
  const auto& kernel = static_cast<const cuda::kernel&>(*loaded);
  CHECK(kernel.fixed_shared_bytes == 1016);
  CHECK(kernel.largest_group == 1024);
  CHECK(built(device, adding(device))->largest_group == group);

  const auto accepts = [&](dim3 blocks, dim3 threads, std::size_t shared_bytes = 0) {
    void* argument = static_cast<void*>(&static_cast<cuda::block&>(*memory).address);
    return !cuda::failed(cuda::cudart().launch(kernel.entry, blocks, threads, &argument, shared_bytes,
                                               kernel.home->owner->stream(lane::main)));
  };
  const auto opts_in = [&](std::size_t bytes) {
    return !cuda::failed(cuda::cudart().set_kernel_attribute(kernel.entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                             static_cast<int>(bytes)));
  };
  REQUIRE(cuda::cudart().set_device(0) == cudaSuccess);
  for (const dim3 blocks : {dim3(1U << 31), dim3(1, 65536), dim3(1, 1, 65536), dim3(1, 0)}) CHECK(!accepts(blocks, 1));
  for (const dim3 threads : {dim3(1025), dim3(1, 1, 65), dim3(32, 11, 3), dim3(1, 1, 0)}) CHECK(!accepts(1, threads));
  CHECK(accepts({1, 65535}, 1));
  CHECK(accepts(1, {2, 8, 64}));
  const std::size_t plain = 48 * std::size_t{1024} - kernel.fixed_shared_bytes;
  const std::size_t most = device.facts().capabilities.shared_bytes - kernel.fixed_shared_bytes;
  CHECK(accepts(1, 1, plain));
  CHECK(!accepts(1, 1, plain + 1));
  CHECK(!opts_in(most + 1));
  CHECK(opts_in(most));
  CHECK(accepts(1, 1, most));
  CHECK(!accepts(1, 1, most + 1));
  device.wait(weft::detail::lane::main);

  const kernel_source greedy = kernel_of("__shared__ volatile char s[48 * 1024 + 1]; a[t] = s[t];");
  for (const auto& each : found().drivers) CHECK(error_of([&] { built(*each, greedy); }) != "");
}

TEST_CASE("the stand-in's streams wait for nothing but themselves") {
  if (!is_stand_in()) return;
  driver& device = *found().drivers.at(0);
  const auto memory = uploaded(device, counting(2, 1));
  int seen = 0;
  device.clear(*memory, sizeof(int));
  download(device, &seen, *memory, 0, sizeof(seen), lane::aside);
  CHECK(seen == 1);

  const auto fresh = device.allocate(sizeof(int), memory_kind::device);
  CHECK(says(error_of([&] { upload(device, *fresh, 0, &seen, sizeof(seen), lane::aside); }), "before its memory"));
  recover();
}

TEST_CASE("the stand-in promises no order of blocks, and no contents of fresh memory") {
  if (!is_stand_in()) return;
  const auto turns = result_of("a[1 + blockIdx.x] = ++a[0];", {.groups = {group - 1, 1, 1}});
  CHECK(turns[0] == group - 1);
  CHECK(std::vector(turns.begin() + 1, turns.end()) != counting(group - 1, 1));
  const launch_shape two{{2, 1, 1}, {group, 1, 1}, group * sizeof(std::uint64_t)};
  CHECK(result_of("__shared__ int s[64]; a[t] = s[t]; s[t] = 0;", two)[0] != 0);
  CHECK(result_of("a[t] = weft_shared[t]; weft_shared[t] = 0;", two)[0] != 0);
  driver& device = *found().drivers.at(0);
  CHECK(downloaded<std::uint8_t>(device, *device.allocate(1, weft::detail::memory_kind::device), 1)[0] != 0);
}
