// Maps and reductions, in one launch: each group stores its rows in place and writes one set of partial results.
#pragma once

#include <weft/patterns/accumulator.hpp>
#include <weft/patterns/group.hpp>

#include <string>
#include <vector>

namespace weft::detail::patterns {
/// `code` is guarded and drops no stored row. If `contiguous`, each group takes one range of rows.
inline ir::kernel sweep(ir::table_view code, std::string name, ir::precision mode, const machine& target,
                        bool contiguous) {
  const tiling tiles = free_tiling(code, target);
  row_kernel kernel(code, tiles);
  thread_group group(kernel, target);
  const ir::variable trapped(kernel.into.constant(false));

  // In reverse, so that the search for faults is finished last, after every combining function has run.
  std::vector<const ir::instruction*> results;
  std::vector<accumulator> accumulators;
  for (std::size_t i = code.size(); i-- > 0;) {
    if (code[i].op != opcode::result) continue;
    results.push_back(&code[i]);
    accumulators.emplace_back(kernel, code[code[i].operands[0]], target.group_size == 1 ? tiles.run : 1, trapped);
  }
  const value scratch = results.empty() ? value{} : group.scratch(scalar::u64);

  const auto process = [&](value first, unsigned run, unsigned batches) {
    std::vector<std::vector<row>> runs;
    std::vector<row> rows;
    std::vector<value> offsets;
    for (unsigned batch = 0; batch < batches; ++batch) {
      const value offset = first + batch * run * tiles.group_size;
      runs.push_back(kernel.evaluate(offset, run));
      rows.insert(rows.end(), runs.back().begin(), runs.back().end());
      for (unsigned k = 0; k < run; ++k) offsets.push_back(offset + k);
    }
    for (const accumulator& each : accumulators) each.add(rows, offsets);
    if (!ir::contains(code, opcode::store)) return;

    // A thread that meets a fault stores nothing, so an output that is also an input still shows what went wrong.
    value sound = kernel.into.constant(true);
    for (const ir::instruction* result : results)
      for (const row& values : rows) sound = sound & !values[code[result->operands[0]].operands[0]];
    ir::when(sound, [&] {
      for (std::size_t i = 0; i < code.size(); ++i)
        for (std::size_t batch = 0; code[i].op == opcode::store && batch < batches; ++batch)
          kernel.store(i, offsets[batch * run], runs[batch]);
    });
  };
  kernel.each_tile(
      contiguous, [&](value first) { process(first + kernel.thread * tiles.run, tiles.run, tiles.batches); },
      [&](value first) {
        ir::when(first + kernel.thread < kernel.rows, [&] { process(first + kernel.thread, 1, 1); });
      });

  for (std::size_t i = 0; i < results.size(); ++i) {
    const accumulator& own = accumulators[i];
    value total = own.total();
    if (results[i]->immediate == ir::fault_position) total = ir::select(trapped.get(), 0, total);
    total = group.reduce(total, scratch, [&](value a, value b) { return own.combine(a, b); });
    const value partials = kernel.extra(opcode::output, scalar::u64, ir::extra::partials);
    const value place = kernel.group * ir::result_count(code) + results[i]->immediate;
    ir::when(kernel.thread == 0, [&] { ir::write(partials, place, own.word(total)); });
  }
  return kernel.finish(std::move(name), mode, target);
}
}  // namespace weft::detail::patterns
