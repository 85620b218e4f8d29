// Cuts a job into jobs over ranges of its rows, each of which has only the elements that those rows read.
#pragma once

#include <weft/ir/passes/bounds.hpp>
#include <weft/ir/passes/counting.hpp>
#include <weft/ir/primitives.hpp>
#include <weft/runtime/destinations.hpp>
#include <weft/runtime/host_frame.hpp>

#include <algorithm>
#include <bit>
#include <vector>

namespace weft::detail {
/// A part's table is the job's, but adds an argument to each row number, and takes one from each index into an array
/// that is cut. A table of plain columns has neither, so its parts use the kernels that it has.
class job_parts {
 public:
  using runner = callback<std::uint64_t(const job&, bits*)>;

  struct extent {
    std::size_t first = 0, count = 0;  ///< in elements
  };

  /// `work` has rows.
  explicit job_parts(const job& work)
      : arrays(work.arrays.begin(), work.arrays.end()),
        work_(work),
        slots_(arrays.size()),
        what_(work.what),
        counter_(work.what) {
    const ir::table_view code = work.what.code;
    const std::vector<ir::bounds> known = ir::bounds_of(code, work.scalars, work.first, work.rows - 1);
    for (const ir::instruction& each : code) {
      if (each.op != opcode::column && each.op != opcode::gather) continue;
      slot& own = slots_[each.immediate];
      own.is_read = true;
      own.is_gathered |= each.op == opcode::gather;
      own.is_whole |= arrays[each.immediate].indexed || arrays[each.immediate].size == 0 ||
                      (each.op == opcode::gather && !known[each.operands[0]].are_known());
    }
    what_.code = code_ = rebased();
    if (work.what.count == nullptr) return;
    // As exact as the kernel that stores the rows, with which it must agree on each.
    counting_ = ir::counting(code_);
    counter_ = {work.what.name, counting_, ir::precision::exact, work.what.count, nullptr, merge_counts, nullptr};
  }

  job_parts(const job_parts&) = delete;
  job_parts& operator=(const job_parts&) = delete;

  /// The job's, for which other copies of the same elements may be put.
  std::vector<array_ref> arrays;

  /// Whether every part needs all of an array.
  [[nodiscard]] bool is_whole(std::size_t array) const { return slots_[array].is_whole; }
  [[nodiscard]] bool is_read(std::size_t array) const { return slots_[array].is_read; }

  /// What some rows read of each array.
  [[nodiscard]] std::vector<extent> extents(std::uint64_t first, std::uint64_t count) const {
    const std::vector<ir::bounds> known = ir::bounds_of(work_.what.code, work_.scalars, first, first + count - 1);
    std::vector<extent> all(arrays.size());
    for (const ir::instruction& each : work_.what.code) {
      if (each.op != opcode::column && each.op != opcode::gather) continue;
      const array_ref& array = arrays[each.immediate];
      extent& own = all[each.immediate];
      if (is_whole(each.immediate)) {
        own = {0, array.size};
        continue;
      }
      // An array of records is indexed as an array of its fields' type.
      const auto element = [&](int128 index) {
        return static_cast<std::size_t>(
            std::clamp<int128>(index * size_of(each.type) / array.element_size, 0, array.size - 1));
      };
      const ir::bounds index =
          each.op == opcode::gather ? known[each.operands[0]] : ir::bounds{first, first + count - 1};
      const std::size_t end = std::max(element(index.most) + 1, own.first + own.count);
      own.first = own.count == 0 ? element(index.least) : std::min(own.first, element(index.least));
      own.count = end - own.first;
    }
    return all;
  }

  /// Has `run` run some rows, which go to the start of `output`. With no output, a filter's are counted at result 1.
  /// The rows in `results` are numbered as in the whole.
  std::uint64_t run(std::uint64_t first, std::uint64_t count, destination* output, bits* results,
                    const runner& run) const {
    std::vector<bits> scalars(work_.scalars.begin(), work_.scalars.end());
    scalars.push_back(first);
    std::vector<array_ref> cut;
    for (const extent each : extents(first, count)) {
      const array_ref& array = arrays[cut.size()];
      scalars.push_back(each.first * array.element_size);
      cut.push_back(elements_of(array, each.first, each.count));
    }
    const program& what = output == nullptr && work_.what.count != nullptr ? counter_ : what_;
    const std::uint64_t stored = run({what, count, scalars, cut, output}, results);
    for (const ir::instruction& each : what.code)
      if (each.op == opcode::result && what.code[each.operands[0]].op == opcode::search &&
          results[each.immediate] != ir::no_row)
        results[each.immediate] += first;
    return stored;
  }

  /// Whether the rows after a part with these results do not matter.
  [[nodiscard]] bool halted(const bits* results) const {
    return results[ir::halting_position(work_.what.code)] != ir::no_row;
  }

  /// Merges the results of `count` parts in a row, of a job that stores nothing.
  void merge(std::vector<bits>& sets, std::size_t count, bits* results) const {
    work_.what.merge(host_frame(work_, host_frame::for_merging{}), sets.data(), count);
    std::copy_n(sets.begin(), ir::result_count(work_.what.code), results);
  }

  /// Has the parts read an array from the host's memory.
  void take_from_host(std::size_t index) {
    if (storage* const backing = std::exchange(arrays[index].backing, nullptr)) backing->to_host();
  }

  /// Makes room for `rows` in the job's output, and gives the host's copy of its arrays. A buffer is current or stale
  /// as a whole, so that is where parts meet, and where they read a buffer that is also written.
  std::vector<array_ref> outputs_on_host(std::uint64_t rows) {
    work_.output->reserve(rows);
    std::vector<array_ref> outputs;
    for (const array_ref& each : work_.output->arrays) {
      for (std::size_t i = 0; i < arrays.size(); ++i)
        if (arrays[i].backing == each.backing) take_from_host(i);
      outputs.push_back(borrowed_array(writable(each, 0), each.size, each.element_size));
    }
    return outputs;
  }

 private:
  struct slot {
    bool is_read = false, is_gathered = false, is_whole = false;
  };

  static void merge_counts(const ir::frame& /*frame*/, bits* sets, std::size_t count) {
    for (std::size_t i = 1; i < count; ++i) {
      sets[ir::fault_position] = std::min(sets[ir::fault_position], sets[2 * i + ir::fault_position]);
      sets[1] += sets[2 * i + 1];
    }
  }

  /// After the job's own arguments come the first row, and the first byte of each array.
  [[nodiscard]] ir::table rebased() const {
    const ir::table_view code = work_.what.code;
    const auto changes = [&](const ir::instruction& each) {
      return each.op == opcode::row || each.op == opcode::philox ||
             (each.op == opcode::gather && !is_whole(each.immediate)) ||
             (each.op == opcode::column && slots_[each.immediate].is_gathered);
    };
    if (std::none_of(code.begin(), code.end(), changes)) return {code.begin(), code.end()};
    ir::recorder into;
    const auto added = [&](std::size_t k) {
      return into.leaf(opcode::argument, scalar::i64, work_.scalars.size() + k);
    };
    const ir::value row = into.leaf(opcode::row, scalar::i64) + added(0);
    std::vector<ir::value> mapped(code.size());
    for (std::size_t i = 0; i < code.size(); ++i) {
      const ir::instruction& each = code[i];
      if (!changes(each)) {
        mapped[i] = ir::replay(into, each, mapped.data());
      } else if (each.op == opcode::row) {
        mapped[i] = ir::convert(each.type, row);
      } else if (each.op == opcode::philox) {
        const auto [offset, seed, stream] = each.operands;
        const ir::value moved = mapped[offset] + ir::convert(scalar::u64, added(0));
        mapped[i] = into.emit(each.op, each.type, moved, mapped[seed], mapped[stream]);
      } else {
        const ir::value index = each.op == opcode::gather ? ir::convert(scalar::i64, mapped[each.operands[0]]) : row;
        const ir::value start = added(1 + each.immediate) >> std::countr_zero(size_of(each.type));
        mapped[i] = into.emit(opcode::gather, each.type, index - start, {}, {}, each.immediate);
      }
    }
    return ir::prune(into.code());
  }

  const job& work_;
  std::vector<slot> slots_;
  ir::table code_, counting_;
  program what_, counter_;
};

/// What is left of `outputs` from row `place` on.
inline std::vector<array_ref> rest_of(std::vector<array_ref> outputs, std::uint64_t place) {
  for (array_ref& each : outputs) each = elements_of(each, place, each.size - place);
  return outputs;
}
}  // namespace weft::detail
