// The second pass of a filter. The first counted each group's rows, so a group knows where its own begin, and waits
// for no other: OpenCL does not promise that another would ever run.
#pragma once

#include <weft/patterns/group.hpp>

#include <array>
#include <string>
#include <vector>

namespace weft::detail::patterns {
/// `code` is guarded, and known not to fault. A tile's rows are packed in shared memory, so that the stores coalesce.
inline ir::kernel compact(ir::table_view code, std::string name, ir::precision mode, const machine& target) {
  const tiling tiles = ordered_tiling(code, target);
  row_kernel kernel(code, tiles);
  thread_group group(kernel, target);
  const value scratch = group.scratch(scalar::u32);
  const ir::variable cursor(ir::load(kernel.extra(opcode::input, scalar::u64, ir::extra::offsets), kernel.group));

  std::vector<std::size_t> stores;
  std::array<value, 9> stage_by_size;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].op != opcode::store) continue;
    stores.push_back(i);
    value& stage = stage_by_size[size_of(code[i].type)];
    if (stage.owner == nullptr)
      stage = kernel.into.leaf(opcode::shared, unsigned_type(code[i].type), tiles.tile_rows());
  }

  const auto process = [&](const std::vector<row>& rows, value live) {
    const auto kept = [&](const row& values) { return values[code[stores[0]].operands[1]] & live; };
    std::vector<value> ranks{kernel.number(0)};
    for (const row& values : rows) ranks.push_back(ranks.back() + ir::cast(scalar::u32, kept(values)));
    const thread_group::prefix sums = group.scan(ranks.back(), scratch);
    const value start = cursor.get();

    for (const std::size_t i : stores) {
      const value stage = stage_by_size[size_of(code[i].type)];
      for (std::size_t k = 0; k < rows.size(); ++k) {
        const value element = ir::encoding(rows[k][code[i].operands[0]]);
        // A lone thread need not branch: its next row overwrites one that is dropped.
        if (tiles.group_size == 1) ir::write(stage, ranks[k], element);
        else ir::when(kept(rows[k]), [&] { ir::write(stage, sums.before + ranks[k], element); });
      }
      group.barrier();
      ir::loop(kernel.thread, sums.total, tiles.group_size, [&](value k) {
        ir::write(kernel.uniform(i), start + to_word(k), ir::reinterpret(code[i].type, ir::load(stage, k)));
      });
      group.barrier();
    }
    cursor.set(start + to_word(sums.total));
  };
  kernel.each_tile(
      true,
      [&](value first) {
        process(kernel.evaluate(first + kernel.thread * tiles.run, tiles.run), kernel.into.constant(true));
      },
      [&](value first) {
        const value offset = first + kernel.thread;
        process(kernel.evaluate(ir::lesser(offset, kernel.rows - 1), 1), offset < kernel.rows);
      });
  return kernel.finish(std::move(name), mode, target);
}
}  // namespace weft::detail::patterns
