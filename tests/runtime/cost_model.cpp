// The model's choices for devices that are only described.
#include <weft/ir/primitives.hpp>
#include <weft/runtime/description.hpp>

#include "../support/harness.hpp"

using namespace tests;
using namespace weft::detail;

namespace {
constexpr model::host desktop{.threads = 16, .lanes = 8};

device_facts facts_of(weft::device_kind kind, unsigned units, unsigned lanes, unsigned megahertz, unsigned bandwidth) {
  device_facts facts;
  facts.kind = kind;
  facts.compute_units = units;
  facts.lanes_per_unit = lanes;
  facts.clock_megahertz = megahertz;
  facts.gigabytes_per_second = bandwidth;
  facts.shares_host_memory = bandwidth == 0;
  facts.largest_group_size = {1024, 1024, 64};
  facts.fixed_shared_bytes = 48 << 10;
  facts.capabilities.shared_bytes = 100 << 10;
  return facts;
}

const device_facts h100 = facts_of(weft::device_kind::gpu, 132, 128, 1'980, 3'000);
const device_facts integrated = facts_of(weft::device_kind::gpu, 24, 0, 0, 0);
const device_facts pocl = facts_of(weft::device_kind::cpu, 16, 0, 3'000, 0);

enum class place { range, host_buffer, device_buffer };

/// Whether `device` gets `rows` floats with so many operations on each.
bool wins(const device_facts& device, double rows, double operations, place where, bool in_doubles = false) {
  model::work what{.bytes = 4 * rows, .threads = rows};
  (in_doubles ? what.double_operations : what.operations) = rows * operations;
  const model::data there{where == place::range ? what.bytes : 0, where == place::host_buffer ? what.bytes : 0};
  const model::data here{0, where == place::device_buffer ? what.bytes : 0};
  return model::on_device(what, desktop, device, there).seconds() < model::on_cpu(what, desktop, here).seconds();
}

/// What a table needs that sums `op` of a column of `type`.
model::work sum_of(opcode op, scalar type, ir::precision mode = ir::precision::exact) {
  ir::recorder into;
  const ir::value x = into.leaf(opcode::column, type, 0);
  into.emit(opcode::sum, is_float(type) ? scalar::f64 : scalar::i64,
            into.emit(op, type, x, arity_of(op) > 1 ? x : ir::value{}));
  model::work what;
  model::add_table(what, {"sum", into.code(), mode, nullptr, nullptr, nullptr, nullptr}, 1'000);
  return what;
}
}  // namespace

TEST_CASE("a GPU gets what is long or is there already, and not what its bus would hold up" * cpu_only()) {
  for (const place where : {place::range, place::host_buffer, place::device_buffer}) {
    CHECK(!wins(h100, 10, 2, where));
    CHECK(!wins(h100, 1e3, 100, where));
    CHECK(wins(h100, 1e7, 1'000, where));
  }
  CHECK(!wins(h100, 1e8, 2, place::range));
  CHECK(wins(h100, 1e6, 2, place::device_buffer));
  CHECK(wins(h100, 1e8, 100, place::host_buffer));
  CHECK(!wins(h100, 1e8, 100, place::range));
  CHECK(!wins(h100, 64, 1e7, place::range));
}

TEST_CASE("a weak device gets only work whose data it alone has" * cpu_only()) {
  for (const device_facts& weak : {integrated, pocl})
    for (double rows = 10; rows <= 1e8; rows *= 10)
      for (const double operations : {2, 100, 10'000})
        for (const place where : {place::range, place::host_buffer}) CHECK(!wins(weak, rows, operations, where));
  CHECK(wins(pocl, 1e8, 2, place::device_buffer));
  CHECK(!wins(pocl, 1e8, 1'000, place::device_buffer));

  const device_facts modest = facts_of(weft::device_kind::gpu, 20, 128, 1'700, 200);
  CHECK(wins(modest, 1e7, 10'000, place::range));
  CHECK(!wins(modest, 1e7, 10'000, place::range, true));
}

TEST_CASE("a device may not have work that it would refuse, or round in its own way" * cpu_only()) {
  const auto lack = [](const model::work& what, bool weft::device_capabilities::* missing) {
    device_facts device = h100;
    device.capabilities.*missing = false;
    CHECK(model::lack(what, h100).empty());
    return model::lack(what, device);
  };
  using can = weft::device_capabilities;
  CHECK(says(lack(sum_of(opcode::multiply, scalar::f64), &can::double_precision), "double"));
  CHECK(lack(sum_of(opcode::multiply, scalar::f32), &can::double_precision).empty());
  for (const opcode op : {opcode::divide, opcode::sqrt, opcode::exp}) {
    CHECK(says(lack(sum_of(op, scalar::f32), &can::exact_division), "division"));
    CHECK(lack(sum_of(op, scalar::f32, ir::precision::fast), &can::exact_division).empty());
  }
  CHECK(lack(sum_of(opcode::multiply, scalar::f32), &can::exact_division).empty());
  CHECK(says(lack(sum_of(opcode::multiply, scalar::f32), &can::subnormals), "subnormals"));
  CHECK(lack(sum_of(opcode::multiply, scalar::i32), &can::subnormals).empty());

  model::work sort;
  model::add_step(sort, {nullptr, "sorts", (1U << 31) - 1, 0, 0});
  CHECK(says(lack(sort, &can::double_precision), "double"));
  model::add_step(sort, {nullptr, "scans", 1U << 31, 0, 0});
  CHECK(says(model::lack(sort, h100), "rows"));

  CHECK(says(model::lack({.group = {1, 1, 128}}, h100), "groups"));
  CHECK(says(model::lack({.fixed_shared_bytes = 64 << 10}, h100), "shared memory"));
  CHECK(says(model::lack({.has_source = {true, false}}, h100), "external"));
  CHECK(says(model::lack({.has_effects = true}, h100), "impure"));
  CHECK(model::lack({}, h100, {.fits = false}).empty());
  CHECK(says(model::lack({}, h100, {.fits = false, .fits_streamed = false}), "memory"));
}
