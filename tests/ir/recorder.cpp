#include <weft/ir/frozen.hpp>
#include <weft/ir/statements.hpp>

#include "../support/harness.hpp"
#include "../support/tables.hpp"

using namespace tests;

namespace {
struct recording {
  ir::recorder into;
  const ir::value x = into.leaf(opcode::column, scalar::i32, 0);
  const ir::value y = into.leaf(opcode::column, scalar::i32, 1);
  const ir::value real = into.leaf(opcode::column, scalar::f32, 2);
};

bool merged(ir::value a, ir::value b) { return a.index == b.index; }

struct long_maker {
  static constexpr ir::table make() { return random_table(1, ending::map, 20, 3); }
};
}  // namespace

TEST_CASE_FIXTURE(recording, "equal subexpressions merge, and only those" * cpu_only()) {
  CHECK(merged(x * y + 1, 1 + y * x));
  CHECK(!merged(x - y, y - x));
  CHECK(!merged(x * y - y, x * y - x));
  CHECK(!merged(lesser(real, -real), lesser(-real, real)));
  CHECK(!merged(into.constant(0.0F), into.constant(-0.0F)));
  CHECK(!merged(into.constant(0), into.constant(0U)));

  const ir::value early = x + 5;
  for (int i = 0; i < 1000; ++i) static_cast<void>(y + i);
  CHECK(merged(early, x + 5));
}

TEST_CASE_FIXTURE(recording, "rewrites change no value and lose no fault" * cpu_only()) {
  CHECK(merged(into.constant(6) * 7, into.constant(42)));
  CHECK(merged((x + 0) * 1, x));
  CHECK(merged(x & 0, into.constant(0)));
  CHECK(merged(binary(opcode::less, x, x), into.constant(false)));
  CHECK(merged(binary(opcode::equal, x, x), into.constant(true)));
  CHECK(!is_constant(binary(opcode::equal, real, real)));
  CHECK(!merged(real + 0, real));  // -0 + 0 is +0
  const ir::value quotient = ir::quotient(scalar::i32, x, y);
  CHECK(definition(quotient & 0).fallible);
  CHECK(definition(binary(opcode::less, quotient, quotient)).fallible);
  CHECK(definition(select(quotient < 0, x, x)).fallible);
  CHECK(!definition(ir::quotient(scalar::i32, x, into.constant(7))).fallible);
}

TEST_CASE_FIXTURE(recording, "a value knows what it varies with" * cpu_only()) {
  const ir::value captured = into.leaf(opcode::argument, scalar::i32, 0);
  CHECK(is_uniform(captured * 3));
  CHECK(definition(captured * x).varies == ir::variation::row);
  CHECK(definition(captured * into.leaf(opcode::parameter, scalar::i32, 0)).varies == ir::variation::parameter);
}

TEST_CASE_FIXTURE(recording, "statements never merge, and a block's values end with it" * cpu_only()) {
  const ir::variable total(x);
  CHECK(!merged(total.get(), total.get()));
  const ir::value outside = x + y;
  ir::value inside;
  ir::when(x < y, [&] {
    inside = x * y;
    ir::loop(x, y, 1, [&](ir::value) { CHECK(merged(x * y, inside)); });
    CHECK(merged(x * y, inside));
    CHECK(merged(x + y, outside));
  });
  CHECK(!merged(x * y, inside));
  CHECK(merged(x + y, outside));
}

static_assert(ir::frozen<long_maker>::size > ir::frozen<long_maker>::usual_size);
static_assert(std::ranges::equal(ir::frozen<long_maker>::view, long_maker::make()), "A long table is kept whole.");
