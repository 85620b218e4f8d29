#include <weft/patterns/pipeline.hpp>

#include "../support/harness.hpp"
#include "../support/tables.hpp"

using namespace tests;
namespace patterns = weft::detail::patterns;

TEST_CASE("launches cover every row once, within what a kernel can count" * cpu_only()) {
  for (const patterns::machine target :
       {patterns::machine{1, 0}, {64, 0}, {256, 32}, {.group_size = 8, .is_shader = true, .limits_loops = true}})
    for (const unsigned units : {1U, 2U, 132U})
      for (const std::uint64_t rows : {1ULL, 4'095ULL, 4'097ULL, 1ULL << 31, (1ULL << 32) + 1, 10'000'000'000ULL}) {
        const ir::table code = random_table(rows, ending::aggregates, 1, 1);
        const unsigned tile = patterns::free_tiling(code, target).tile_rows();
        bool sound = true;
        std::uint64_t done = 0;
        while (sound && done < rows) {
          const patterns::slice part = patterns::next_slice(code, target, units, done, rows);
          const std::uint64_t room = std::uint64_t{part.groups} * part.group_rows;
          sound = part.first_row == done && done % tile == 0 && part.group_rows % tile == 0 && part.rows > 0 &&
                  part.rows <= room && room - part.rows < part.group_rows && room < 1ULL << 31 &&
                  part.groups <= patterns::most_groups(target, units);
          done += part.rows;
        }
        INFO(rows, " rows, ", units, " units, groups of ", target.group_size);
        CHECK(sound);
        CHECK(done == rows);
      }
}

TEST_CASE("a filter's shared memory fits what OpenCL guarantees" * cpu_only()) {
  ir::recorder into;
  const ir::value keep = into.leaf(opcode::column, scalar::u8, 0) != 0;
  for (const scalar type : all_scalars)
    into.emit(opcode::store, stored_type(type), into.constant(stored_type(type), 0), keep, {}, static_cast<bits>(type));
  const auto kernels = patterns::kernels_for(into.code(), "filter", ir::precision::exact, {});
  REQUIRE(kernels.size() == 2);
  std::size_t bytes = 0;
  for (const ir::instruction& each : kernels[1].code)
    if (each.op == opcode::shared) bytes += each.immediate * size_of(each.type);
  CHECK(bytes > 0);
  CHECK(bytes <= 32 << 10);
}
