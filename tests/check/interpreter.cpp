// Other tests take the interpreter's word, so it is checked against answers that are written out.
#include <weft/check/interpreter.hpp>

#include "../support/harness.hpp"
#include "../support/tables.hpp"

using namespace tests;
using weft::detail::check::interpreter;

namespace {
struct five_rows {
  static constexpr int values[] = {4, -2, 0, 9, 0};
  const void* arrays[1] = {values};
  int stored[5] = {};
  void* outputs[1] = {stored};
  const ir::frame frame{5, nullptr, arrays, outputs};

  ir::recorder into;
  const ir::value x = into.leaf(opcode::column, scalar::i32, 0);
  const ir::value share = ir::quotient(scalar::i32, into.constant(36), x);

  void result(bits position, ir::value total) { into.emit(opcode::result, total.type, total, {}, {}, position); }
};
}  // namespace

TEST_CASE_FIXTURE(five_rows, "the interpreter stores the rows that are kept" * cpu_only()) {
  into.emit(opcode::store, scalar::i32, share, x != 0);
  interpreter reference(into.code(), frame, nullptr);
  CHECK(!reference.run(0, 5));
  CHECK(reference.written() == 3);
  CHECK(std::ranges::equal(stored, std::vector{9, -18, 4, 0, 0}));
}

TEST_CASE_FIXTURE(five_rows, "the interpreter computes each kind of aggregate" * cpu_only()) {
  const ir::value a = into.leaf(opcode::parameter, scalar::i32, 0), b = into.leaf(opcode::parameter, scalar::i32, 1);
  result(1, into.emit(opcode::count, scalar::u64, x == 0));
  result(2, into.emit(opcode::sum, scalar::i64, x));
  result(3, into.emit(opcode::fold, scalar::i32, x, lesser(a, b), into.constant(100)));
  result(4, into.emit(opcode::search, scalar::u64, share < 0));  // found before the first zero
  interpreter reference(into.code(), frame, nullptr);
  CHECK(!reference.run(0, 5));
  CHECK(reference.result(1) == 2);
  CHECK(reference.result(2) == 11);
  CHECK(reference.result(3) == to_bits(-2));
  CHECK(reference.result(4) == 1);
}

TEST_CASE_FIXTURE(five_rows, "the interpreter gives the first fault and its cause" * cpu_only()) {
  const ir::value element = ir::element_at(scalar::i32, 0, into.constant(bits{5}), x);
  result(1, into.emit(opcode::sum, scalar::i64, share + element));
  const auto first = interpreter(into.code(), frame, nullptr).run(0, 5);
  REQUIRE(first);
  CHECK(first->row == 1);
  CHECK(first->cause == 0);
  CHECK(first->index == to_bits(-2));
  const auto second = interpreter(into.code(), frame, nullptr).run(2, 5);
  REQUIRE(second);
  CHECK(second->row == 2);
  CHECK(second->cause == ir::zero_divisor);
}
