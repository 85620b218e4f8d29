// What hand-written kernels have in CUDA alone.
#include <doctest/doctest.h>
#include <weft/cuda.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "../support/programs.hpp"
#include "devices.hpp"

namespace {
using tests::values_of;
using weft::grid;
using weft::detail::source_parameter;

bool has_device() {
  if (cuda_tests::found().drivers.empty()) MESSAGE("skipped: ", cuda_tests::found().reason);
  return !cuda_tests::found().drivers.empty();
}
}  // namespace

TEST_CASE("CUDA kernels may be overloads, templates or in namespaces, and share their variables") {
  if (!has_device()) return;
  const std::string source = R"(
    __device__ int kept;
    namespace store { __global__ void put(int value, bool twice) { kept = twice ? 2 * value : value; } }
    template <class T> __global__ void take(T* to) { *to = kept; }
    template __global__ void take<double>(double*);
    __global__ void clear(int* a) { *a = 0; }
    __global__ void clear(const volatile int* from, float* a) { *a = *from; })";
  const weft::program program(weft::device("cuda"), source);
  CHECK(program.kernel_names() ==
        std::vector<std::string>{"clear(int const volatile*, float*)", "clear(int*)", "store::put", "take<double>"});
  weft::buffer<double> taken(1);
  program.kernel("store::put")(grid(1), 21, true);
  program.kernel("take<double>")(grid(1), taken);
  CHECK(taken.read()[0] == 42);
  CHECK_REFUSED(program.kernel("clear(int*)")(grid(1), taken), "clear(int*)", "range of double");
  CHECK_REFUSED(program.kernel("store::put")(grid(1), 1, 2), "store::put", "does not fit");
  CHECK_REFUSED(program.kernel("store::put")(grid(1, 65'537), 1, true), "store::put", "groups along y");
  std::vector<float> seen(1);
  program.kernel("clear(int const volatile*, float*)")(grid(1), std::vector{7}, seen);
  CHECK(seen[0] == 7);

  if (!cuda_tests::is_stand_in()) return;
  const weft::program moved = weft::program::load(weft::device("cuda:1"), program.save());
  moved.kernel("store::put")(grid(1), 5, false);
  moved.kernel("take<double>")(grid(1), taken);
  CHECK(taken.read()[0] == 5);
}

TEST_CASE("a CUDA kernel whose types cannot be found is checked by its PTX") {
  if (!has_device()) return;
  // The macro spoils what weft adds to the source to find them.
  const weft::program program(weft::device("cuda"), R"(
    extern "C" __global__ void mix(const int* from, long long* to, long long wide, short narrow, float by) {
      *to = *from + wide + narrow + (int)by;
    })" + std::string("\n#define weft_probe_0 0"));
  const weft::program_kernel mix = program.kernel("mix");
  CHECK(tests::says(mix.signature(), "?"));
  const std::vector from{1};
  weft::buffer<std::int64_t> to(1);
  mix(grid(1), from, to, std::int64_t{20}, short{300}, 4000);
  CHECK(to.read()[0] == 4321);
  CHECK_REFUSED(mix(grid(1), from, to, 20, short{}, 0), "argument 3", "mix(", "4 bytes and not 8");
  CHECK_REFUSED(mix(grid(1), from, to, 2.0, short{}, 0), "argument 3", "mix(", "double");
  CHECK_REFUSED(mix(grid(1), from, to, std::int64_t{}, from, 0), "argument 4", "mix(", "range");
}

TEST_CASE("PTX gives pointers, vectors and required groups") {
  const auto kernels = weft::detail::cuda::signatures_in(R"(
.extern .entry elsewhere(.param .u32 a);
.visible .entry plain(
  .param .u64 .ptr .align 1 plain_param_0,
  .param .align 4 .b8 plain_param_1[12],
  .param .f64 plain_param_2
)
.reqntid 8, 4
{
}
.entry _ZN12_GLOBAL__N_14turnEPK6float35uint2(
  .param .u64 a_param_0,
  .param .align 8 .b8 a_param_1[8]
)
{
})");
  REQUIRE(kernels.size() == 2);
  CHECK(kernels[0].group == std::array{8U, 4U, 1U});
  CHECK(kernels[0].parameters.at(0).what == source_parameter::array);
  CHECK(kernels[0].parameters.at(1).size == 12);
  CHECK(kernels[0].parameters.at(2).number == weft::detail::scalar::f64);
  CHECK(signature_of(kernels[1]) == "turn(const float3*, uint2)");
  CHECK(kernels[1].parameters.at(0).size == 12);
  CHECK(kernels[1].parameters.at(1).number == weft::detail::scalar::u32);
}
