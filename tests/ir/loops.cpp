#include <weft/ir/passes/confine.hpp>
#include <weft/query/program.hpp>

#include "../support/trial.hpp"

using namespace tests;

namespace {
constexpr ir::table with_loops(bits seed, unsigned sinks, unsigned depth, bits levels) {
  return table_generator(seed, levels).make(static_cast<ending>(seed % 3), sinks, depth);
}

struct looping_maker {
  static constexpr ir::table make() { return ir::confine_loops(with_loops(19, 1, 2, 2)); }
};
}  // namespace

// As it is recorded, each loop runs on every row.
TEST_CASE("confining and guarding loops changes no result and no fault" * cpu_only() * large()) {
  std::size_t loops = 0, faults = 0;
  for (bits seed = 0; seed < 150; ++seed) {
    INFO("seed ", seed);
    const ir::table recorded = with_loops(seed, 2, 3, 1 + seed / 3 % 3), confined = ir::confine_loops(recorded);
    const trial inputs(24, seed, 12);
    const outcome wanted = inputs.interpret(recorded);
    CHECK(difference(recorded, inputs.interpret(confined), wanted) == "");

    outcome guarded = inputs.interpret(ir::guard(confined, true));
    guarded.fault_row = ir::first_fault(confined, guarded.results.data());
    CHECK(difference(recorded, guarded, wanted) == "");
    loops += ir::count_of(recorded, opcode::iterate);
    faults += wanted.fault_row != ir::no_row ? 1 : 0;
  }
  CHECK(loops > 300);
  CHECK(faults > 30);
}

TEST_CASE("kernels agree with the interpreter on random loops" * drivers_only() * large()) {
  for (bits seed = 0; seed < 6; ++seed) {
    INFO("seed ", seed);
    check_table(ir::confine_loops(with_loops(seed, 2, 3, 2)), weft::default_device());
  }
}

TEST_CASE("the CPU agrees with the interpreter on random loops" * cpu_only()) {
  namespace detail = weft::detail;
  using recorded = ir::frozen<looping_maker>;
  using code = ir::frozen<detail::guarded<recorded, true>>;
  using loop = detail::cpu::backend<code, false>;
  CHECK(ir::count_of(code::view, opcode::iterate) > 1);
  check_program({"trial", code::view, ir::precision::exact, loop::run, nullptr, loop::merge_sets, nullptr},
                recorded::view, weft::device("cpu"));
}
