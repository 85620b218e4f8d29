#include <doctest/doctest.h>
#include <weft/program.hpp>
#include <weft/weft.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/programs.hpp"

namespace {
struct item {
  std::int8_t tag;
  float weight;
  std::int32_t counts[2];
};
WEFT_RECORD(item, tag, weight, counts);

struct couple {
  float x, y;
};
WEFT_RECORD(couple, x, y);

using tests::says;
using tests::values_of;
using weft::grid;

const weft::program& shared_program() {
  static const weft::program built(weft::default_device(), tests::source_for(weft::default_device(), R"(
    typedef struct { signed char tag; float weight; int counts[2]; } item;
    typedef float real;
    KERNEL scale(GLOBAL const float* from, GLOBAL float* to, real by) { to[ID(0)] = from[ID(0)] * by; }
    KERNEL count(GLOBAL int* a) { a[ID(0) + SIZE(0) * (ID(1) + SIZE(1) * ID(2))] += 1; }
    KERNEL weigh(GLOBAL item* all, item one, unsigned char extra) {
      all[ID(0)].weight += one.weight * one.counts[1] + one.tag + extra;
    }
    KERNEL mirror(GLOBAL int* a LOCAL_PARAMETER) {
      LOCAL_DECLARATION;
      room[THREAD(0)] = a[ID(0)];
      BARRIER;
      a[ID(0)] = room[THREADS(0) - 1 - THREAD(0)];
    }
    KERNEL is_null(GLOBAL const int* a, GLOBAL int* answer) { *answer = a == 0; })"));
  return built;
}

weft::program_kernel kernel(const char* name) { return shared_program().kernel(name); }
}  // namespace

TEST_CASE("a program lists its kernels in order of name" * tests::programs_only()) {
  CHECK(shared_program().kernel_names() == std::vector<std::string>{"count", "is_null", "mirror", "scale", "weigh"});
  CHECK(kernel("scale").name() == "scale");
  CHECK(kernel("scale").signature().starts_with("scale(const float*, float*, "));
  CHECK_REFUSED(kernel("Scale"), "no kernel \"Scale\"", "count, is_null, mirror, scale, weigh");
}

TEST_CASE("a program needs one device with a driver") {
  CHECK_REFUSED(weft::program(weft::device("cpu"), "kernel void f() {}"), "one OpenCL or CUDA device, and cpu is not");
  CHECK_REFUSED(weft::program::load(weft::device("auto"), ""), "one OpenCL or CUDA device", "auto");
  if (tests::is_run_on("cpu")) return;
  const weft::device both = weft::device_set({weft::device("cpu"), weft::default_device()});
  CHECK_REFUSED(weft::program(both, ""), "one OpenCL or CUDA device", both.name());
}

TEST_CASE("source that gives no kernel is an error" * tests::programs_only()) {
  const weft::device device = weft::default_device();
  CHECK_REFUSED(weft::program(device, tests::source_for(device, "KERNEL f() { oops; }")), "did not build", "oops");
  CHECK_REFUSED(weft::program(device, "typedef int nothing;"), "has no kernel");
  CHECK_REFUSED(weft::program(device, std::string("a\0b", 3)), "null byte");
}

TEST_CASE("a hand-written kernel runs exactly the grid's threads" * tests::programs_only()) {
  for (const auto [x, y, z] : {std::array<std::size_t, 3>{1, 1, 1}, {263, 1, 1}, {6, 5, 3}, {0, 4, 1}}) {
    const auto threads = x * y * z;
    weft::buffer<int> counts(threads + 300);
    kernel("count")(grid(x, y, z), counts);
    std::vector<int> expected(counts.size());
    std::fill_n(expected.begin(), threads, 1);
    CHECK(values_of(counts) == expected);
  }
}

TEST_CASE("a hand-written kernel takes buffers, slices and host ranges" * tests::programs_only()) {
  const std::vector<float> from{1, 2, 3};
  std::vector<float> to{0, 0, 0, 9};
  kernel("scale")(grid(3), from, to, 2);
  CHECK(to == std::vector<float>{2, 4, 6, 9});
  kernel("scale")(grid(3), to, std::span(to), 0.5);
  CHECK(to == std::vector<float>{1, 2, 3, 9});

  for (const std::size_t first : {1U, 32U, 256U}) {
    weft::buffer<float> whole(600);
    kernel("scale")(grid(3), std::vector<float>{1, 2, 3}, whole.slice(first, 3), 1.0F);
    kernel("scale")(grid(3), std::as_const(whole).slice(first, 3), whole.slice(2 * first + 2, 3), 10.0F);
    std::vector<float> expected(whole.size());
    for (std::size_t i = 0; i < 3; ++i) expected[first + i] = from[i], expected[2 * first + 2 + i] = 10 * from[i];
    CHECK(values_of(whole) == expected);
  }

  int answer[] = {0};
  kernel("is_null")(grid(1), weft::buffer<int>(), answer);
  CHECK(answer[0] == 1);
}

TEST_CASE("a hand-written kernel takes records and shared memory" * tests::programs_only()) {
  weft::buffer<item> items(2);
  kernel("weigh")(grid(2), items, item{-3, 0.5F, {7, 100}}, 200);
  CHECK(items.read()[1].weight == 247);

  weft::buffer<int> values{0, 1, 2, 3, 4, 5};
  kernel("mirror")(grid(6).group(3), values, weft::shared_memory<int>(3));
  CHECK(values_of(values) == std::vector{2, 1, 0, 5, 4, 3});
}

TEST_CASE("wrong arguments are an error that names the kernel, and changes nothing" * tests::programs_only()) {
  weft::buffer<float> x{1, 2, 3, 4};
  weft::buffer<int> numbers{5, 6, 7, 8};
  weft::buffer<item> items(4);
  const auto scale = kernel("scale"), weigh = kernel("weigh"), mirror = kernel("mirror");
  const grid four(4);
  CHECK_REFUSED(scale(four, x, x), "scale(", "takes 3 arguments, not 2");
  CHECK_REFUSED(scale(four, x, x, 1, 1), "scale(", "not 4");
  CHECK_REFUSED(scale(four, numbers, x, 1), "argument 1", "scale(", "range of int32_t");
  CHECK_REFUSED(scale(four, x, std::as_const(x), 1), "argument 2", "scale(", "read-only");
  CHECK_REFUSED(scale(four, x, std::int64_t{0}, 1), "argument 2", "scale(", "a value");
  CHECK_REFUSED(scale(four, x, x, x), "argument 3", "scale(", "a range");
  CHECK_REFUSED(scale(four, x, x, couple{}), "argument 3", "scale(", "8 bytes and not 4");
  CHECK_REFUSED(scale(four, x, x, 16'777'217), "argument 3", "scale(", "does not fit float");
  CHECK_REFUSED(scale(four, x, weft::shared_memory<float>(4), 1), "argument 2", "scale(", "shared memory");
  CHECK_REFUSED(scale(grid(3), x.slice(0, 3), x.slice(1, 3), 1), "scale(", "overlaps");
  CHECK_REFUSED(scale(four.group(3), x, x, 1), "scale", "not a multiple");
  CHECK_REFUSED(scale(grid(4096).group(4096), x, x, 1), "scale", "threads in a group");
  CHECK_REFUSED(weigh(four, items, couple{}, 1), "argument 2", "weigh(", "8 bytes and not 16");
  CHECK_REFUSED(weigh(four, x, item{}, 1), "argument 1", "weigh(", "4 bytes and not 16");
  CHECK_REFUSED(weigh(four, items, item{}, 256), "argument 3", "weigh(", "does not fit");
  CHECK_REFUSED(weigh(four, items, item{}, 1.0F), "argument 3", "weigh(", "float");
  CHECK_REFUSED(mirror(four, numbers, 4), "mirror(");
  CHECK_REFUSED(mirror(four, numbers, weft::shared_memory<int>(1 << 30)), "mirror", "shared memory");
  CHECK_REFUSED(weft::shared_memory<int>(-1), "not -1");
  CHECK(values_of(x) == std::vector<float>{1, 2, 3, 4});
  CHECK(values_of(numbers) == std::vector{5, 6, 7, 8});
}

TEST_CASE("the plan of a hand-written kernel outlives its program, and says what it does" * tests::programs_only()) {
  const weft::device device = weft::default_device();
  weft::buffer<int> values{1, 2};
  const weft::plan<void> plan = tests::adder_on(device).plan(grid(2), values, 10);
  plan.run();
  plan.run();
  CHECK(values_of(values) == std::vector{21, 22});
  const bool is_cuda = tests::language_of(device) == weft::dialect::cuda;
  CHECK(says(plan.source(tests::language_of(device)), "KERNEL add("));
  CHECK_REFUSED(plan.source(is_cuda ? weft::dialect::opencl : weft::dialect::cuda), "add", "by hand");

  weft::buffer<float> from(3), to(5);
  const std::string text = kernel("scale").plan(grid(3), from, to, 1).explain();
  for (const std::string& part :
       std::vector<std::string>{"scale(", device.name(), "12 bytes, read\n", "20 bytes, read and written", "by hand"})
    CHECK_MESSAGE(says(text, part), text);
}

TEST_CASE("a hand-written kernel runs in queues and graphs, on its own device" * tests::programs_only()) {
  weft::buffer<float> x{1, 2}, y(2);
  weft::param<float> by(2);
  const weft::plan<void> plan = kernel("scale").plan(grid(2), x, x, by);
  by = 3;
  plan.run();
  weft::queue queue(weft::device("cpu"));
  const weft::event done = queue.submit(plan);
  by = 10;
  kernel("scale")(grid(2), x, y, 1);
  CHECK(values_of(y) == std::vector<float>{9, 18});
  done.wait();
  CHECK(done.elapsed().count() > 0);

  weft::graph graph(weft::device("cpu"));
  const auto between = graph.transient<float>(2);
  graph.add(kernel("scale").plan(grid(2), x, between, by));
  graph.add(kernel("scale").plan(grid(2), between, y, 2));
  graph.run().wait();
  by = 1;
  CHECK(values_of(y) == std::vector<float>{180, 360});
  graph.run().wait();
  CHECK(values_of(y) == std::vector<float>{18, 36});
}
