// Device functions stand in for kernels where they can, as they have no CPU loop to compile. tests/export/ runs the
// source of kernels.
#include <weft/weft.hpp>

#include "../support/harness.hpp"

using namespace tests;
using weft::dialect;

namespace {
constexpr auto dot = weft::device_function<"dot", float(float, float)>([](auto a, auto b) { return a * b; });
constexpr auto growth = weft::device_function<"growth", float(float)>([](auto x) { return weft::exp(x); });

constexpr auto overwritten = weft::device_function<"overwritten", float(float)>([](weft::thread t, auto start) {
  auto x = t.var(start), total = t.var(0.0F);
  t.if_(start > 1.0F, [&] { x = 1.0F; });
  const auto before = x * 2.0F;
  t.for_(0, 3, [&](auto) {
    total += before;
    x += 1.0F;
  });
  return total - (x - start);
});

struct point {
  float x, _x;
};
WEFT_RECORD(point, x, _x);

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}
}  // namespace

TEST_CASE("an export keeps a name unless the language has taken it") {
  CHECK(says(dot.source(dialect::cuda), "float dot("));
  CHECK(says(dot.source(dialect::opencl), "float dot_("));
}

TEST_CASE("two exports of one name are refused until one is renamed") {
  CHECK_REFUSED(weft::export_source(dialect::cuda, {growth, growth}), "growth", "another name");
  const std::string both = weft::export_source(dialect::cuda, {growth, weft::exported(growth).as("decay")});
  CHECK(says(both, "float growth("));
  CHECK(says(both, "float decay("));
  CHECK(occurrences(both, "float weft_exp_float(") == 1);
  CHECK(says(both, "#ifndef weft_exp_float_"));
}

TEST_CASE("a variable's name stands for its value only while it keeps that") {
  const std::string source = overwritten.source(dialect::cuda);
  CHECK(says(source, "const float v2 = var0;"));
  CHECK(says(source, "var1 = v2 * 2.0f + var1;"));
  CHECK(says(source, "return var1 - (var0 - arg0);"));
}

TEST_CASE("OpenCL C gets a shared product in each sum that may fuse with it") {
  constexpr auto squares = weft::kernel<"squares">(
      [](weft::thread t, weft::out<float> sums, weft::arg<float> start) {
        auto x = t.var(start);
        t.if_(start > 1.0F, [&] { x = 1.0F; });
        const auto square = x * x;
        t.if_(start < 0.0F, [&] { x = 3.0F; });
        sums[0] = square + start;
        sums[1] = square - x;
      },
      weft::unchecked);
  const std::string fast = squares.with(weft::fast_math).source(dialect::opencl);
  CHECK(says(fast, "const float v1 = var0;"));
  CHECK(occurrences(fast, "v1 * v1") == 2);
  CHECK(occurrences(squares.source(dialect::opencl), "var0 * var0") == 1);
}

TEST_CASE("fields and records whose names would meet are kept apart") {
  using namespace weft::detail;
  element_type namesake = described<point>::type;
  namesake.size *= 2;
  std::vector<const element_type*> records;
  std::vector<codegen::declaration> all;
  for (const element_type* each : {&described<point>::type, &std::as_const(namesake), &described<point>::type})
    codegen::declare(*each, codegen::cuda_language, records, all);
  REQUIRE(all.size() == 2);
  CHECK(all[0].text == "struct alignas(4) weft_point {\n  float x_;\n  float x_at4;\n};\n");
  CHECK(all[1].name == "weft2_point");
}

TEST_CASE("a device function converts to its signature wherever it is called") {
  constexpr auto half = weft::device_function<"half", double(float)>([](auto x) { return x / 2; });
  CHECK(weft::iota(4).select(half).to_vector() == std::vector{0.0, 0.5, 1.0, 1.5});
}
