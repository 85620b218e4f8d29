// tests/export/metal runs what is generated.
#include <weft/weft.hpp>

#include "../support/harness.hpp"

using namespace tests;
using weft::dialect;

namespace {
constexpr auto halve = weft::device_function<"halve", float(float)>([](auto x) { return weft::cast<float>(x * 0.1); });
constexpr auto now = weft::device_function<"now", std::uint64_t()>([](weft::thread t) { return t.clock(); });

int zero() { return 0; }
constexpr weft::external<int()> lone({.name = "lone", .cpu = zero, .vulkan = "int lone() { return 0; }"});
constexpr auto caller = weft::device_function<"caller", int()>([](weft::thread t) { return t.call(lone); });

constexpr auto tick =
    weft::kernel<"tick">([](weft::thread, weft::inout<std::int64_t> count) { weft::atomic_add(count[0], 1); });

/// A pattern that copies an element of each of its inputs to its one output.
std::string source_with(unsigned arrays) {
  using namespace weft::detail;
  ir::recorder into;
  const ir::value output = into.leaf(opcode::output, scalar::i32, 0);
  for (unsigned i = 1; i < arrays; ++i)
    ir::write(output, into.constant(i), ir::load(into.leaf(opcode::input, scalar::i32, i), into.constant(0U)));
  const ir::kernel kernel{"copy", ir::prune(into.code())};
  return codegen::source({&kernel, 1}, dialect::metal);
}
}  // namespace

TEST_CASE("what Metal lacks is refused by name") {
  CHECK_REFUSED(halve.source(dialect::metal), "the function halve has no Metal source", "uses double");
  CHECK_REFUSED(now.source(dialect::metal), "now", "reads a clock");
  CHECK_REFUSED(tick.source(dialect::metal), "the kernel tick", "64-bit atomic");
  CHECK_REFUSED(caller.source(dialect::metal), "lone, which has no Metal source");
  const std::vector<double> doubles;
  CHECK_REFUSED(weft::from(doubles).plan(weft::sum()).source(dialect::metal), "the pipeline's kernel", "uses double");
}

TEST_CASE("a Metal kernel has 30 buffers for its arrays") {
  CHECK(says(source_with(30), "input29 [[buffer(30)]]"));
  CHECK_REFUSED(source_with(31), "takes 31 arrays", "room for 30");
}
