#include <weft/ir/passes/combining.hpp>
#include <weft/ir/passes/counting.hpp>

#include "../support/trial.hpp"

using namespace tests;

TEST_CASE("prune keeps what feeds a sink, or a root" * cpu_only()) {
  ir::recorder into;
  const ir::value x = into.leaf(opcode::column, scalar::i32, 0);
  const ir::value unused = ir::quotient(scalar::i32, x, into.leaf(opcode::column, scalar::i32, 1));
  const ir::value square = x * x;
  into.emit(opcode::store, scalar::i32, square, into.constant(true));

  const ir::table kept = ir::prune(into.code());
  REQUIRE(kept.size() == 4);
  CHECK(kept[kept.back().operands[0]].op == opcode::multiply);
  CHECK(!ir::contains(kept, opcode::check));
  CHECK(ir::prune(kept) == kept);

  const ir::table rooted = ir::prune(into.code(), unused.index);
  CHECK(rooted.back().op == opcode::check);
  CHECK(!ir::contains(rooted, opcode::store));
}

TEST_CASE("a combining function's steps leave out what is uniform" * cpu_only()) {
  ir::recorder into;
  const ir::value bound = into.leaf(opcode::argument, scalar::i32, 0) + 1;
  const ir::value a = into.leaf(opcode::parameter, scalar::i32, 0);
  static_cast<void>(a * a);
  const ir::value root = lesser(a, bound);
  CHECK(ir::combining_steps(into.code(), root.index) == std::vector{a.index, root.index});
}

TEST_CASE("guard and counting keep the meaning of random tables" * cpu_only()) {
  constexpr bits tables = 600;
  bits faults = 0;
  for (bits seed = 0; seed < tables; ++seed) {
    INFO("seed ", seed);
    const auto kind = static_cast<ending>(seed % 3);
    const ir::table recorded = random_table(seed, kind, 3, 4);
    const trial inputs(40, seed, seed % 50);
    const outcome wanted = inputs.interpret(recorded);
    faults += wanted.fault_row != ir::no_row ? 1 : 0;

    const ir::table checked = ir::guard(recorded, true);
    outcome got = inputs.interpret(checked);
    got.fault_row = ir::first_fault(recorded, got.results.data());
    CHECK(!ir::contains(checked, opcode::check));
    CHECK(difference(recorded, got, wanted) == "");

    const outcome unchecked = inputs.interpret(ir::guard(recorded, false));
    CHECK(unchecked.results[ir::fault_position] == ir::no_row);
    if (wanted.fault_row == ir::no_row) CHECK(difference(recorded, unchecked, wanted) == "");

    if (kind != ending::filter) continue;
    const outcome counted = inputs.interpret(ir::counting(checked));
    CHECK(counted.results[ir::fault_position] == wanted.fault_row);
    if (wanted.fault_row == ir::no_row) CHECK(counted.results[1] == wanted.written);
  }
  CHECK(faults > tables / 10);
  CHECK(faults < tables * 9 / 10);
}
