// Runs a job whose data a device cannot hold at once, a chunk of rows at a time.
#pragma once

#include <weft/runtime/bound_job.hpp>
#include <weft/runtime/footprint.hpp>
#include <weft/runtime/job_parts.hpp>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

namespace weft::detail {
class stream {
 public:
  /// `run_chunk` runs a job that fits. Throws if no chunk would, and has then changed nothing.
  stream(const std::string& name, driver& device, const job& work, job_parts::runner run_chunk)
      : device_(device), work_(work), parts_(work), run_chunk_(std::move(run_chunk)) {
    size_chunks(name, device);
    for (std::size_t i = 0; i < parts_.arrays.size(); ++i) {
      array_ref& array = parts_.arrays[i];
      if (parts_.is_whole(i) || !parts_.is_read(i) || array.backing == nullptr) continue;
      if (!array.backing->has_room_on(device) || !array.backing->is_current_on(&device)) parts_.take_from_host(i);
    }
  }

  /// As `accelerator::run`.
  std::uint64_t run(bits* results) {
    if (work_.output == nullptr) return reduce(results), 0;
    std::uint64_t rows = work_.rows;
    if (work_.what.count != nullptr && !work_.output->holds(rows)) {
      rows = 0;
      if (!each_chunk(results, [&](std::uint64_t first, std::uint64_t count) {
            parts_.run(first, count, nullptr, results, run_chunk_);
            rows += results[1];
          }))
        return 0;
    }
    const std::vector<array_ref> outputs = parts_.outputs_on_host(rows);
    if (rows == 0) return 0;
    const std::uint64_t start = work_.what.count != nullptr ? 0 : work_.first;
    std::uint64_t stored = 0;
    const bool is_sound = each_chunk(results, [&](std::uint64_t first, std::uint64_t count) {
      const std::vector<array_ref> rest = rest_of(outputs, start + stored);
      given_arrays output(rest);
      output.sink = work_.output->sink;
      try {
        stored += parts_.run(first, count, &output, results, run_chunk_);
      } catch (const no_room& failure) {
        if (first == work_.first) throw;
        throw error(failure.what());
      }
    });
    // The memory that an output has on the device may be the user's own.
    for (const array_ref& each : work_.output->arrays)
      if (each.backing != nullptr && each.backing->has_room_on(device_)) each.backing->on(device_, contents::current);
    return is_sound ? stored : 0;
  }

 private:
  /// A bus moves this in milliseconds, which dwarfs a launch. More would only delay a search that ends early.
  static constexpr std::uint64_t most_chunk_bytes = 64 << 20;
  /// With fewer, nearly all the time would go to launches.
  static constexpr std::uint64_t least_chunk_rows = 256;

  /// The chunks fix the order of a float sum. So they take a quarter of the device whatever else it holds, and shrink
  /// only if less than that is free.
  void size_chunks(const std::string& name, const driver& device) {
    touches whole;
    for (std::size_t i = 0; i < parts_.arrays.size(); ++i)
      if (parts_.is_whole(i)) whole.read(parts_.arrays[i], false);
    std::uint64_t share = capacity_of(device);
    for (const touch& each : whole.all) share -= std::min(share, each.bytes);
    share = std::min(share / 4, most_chunk_bytes);

    const std::uint64_t rows = work_.rows - work_.first;
    for (chunk_rows_ = std::bit_ceil(std::clamp(rows, least_chunk_rows, most_chunk_bytes));; chunk_rows_ /= 2) {
      touches blocks = chunk_blocks(std::min(chunk_rows_, rows));
      const std::uint64_t own_bytes = footprint(device, blocks).bytes;
      blocks.all.insert(blocks.all.end(), whole.all.begin(), whole.all.end());
      const footprint needed(device, blocks);
      if (needed.fits && (own_bytes <= share || chunk_rows_ == least_chunk_rows)) return;
      if (chunk_rows_ > least_chunk_rows) continue;
      const std::size_t largest = device.facts().largest_allocation;
      fail("out of memory on ", name, ": this ", work_.what.name, " needs ", needed.bytes, " bytes at once",
           needed.bytes > 2 * own_bytes ? ", as an array that is read at any index cannot be streamed" : "", "; ",
           needed.largest > largest ? concat("the largest allocation is ", largest)
                                    : concat(free_bytes_of(device), " are free"));
    }
  }

  [[nodiscard]] touches chunk_blocks(std::uint64_t rows) const {
    touches blocks;
    const std::vector<job_parts::extent> extents = parts_.extents(work_.first, rows);
    const std::vector<job_parts::extent> last = parts_.extents(work_.rows - rows, rows);
    for (std::size_t i = 0; i < extents.size(); ++i) {
      const array_ref& array = parts_.arrays[i];
      if (parts_.is_whole(i)) continue;
      const job_parts::extent longer = extents[i].count >= last[i].count ? extents[i] : last[i];
      blocks.read(elements_of(borrowed_array(array.data, array.size, array.element_size), longer.first, longer.count),
                  true);
    }
    for (const ir::instruction& each : work_.what.code)
      if (each.op == opcode::store) blocks.store(nullptr, rows, size_of(each.type), true);
    return blocks;
  }

  /// Tells whether it came to the end, and not to a fault or to what a search looks for.
  bool each_chunk(const bits* results, const std::invocable<std::uint64_t, std::uint64_t> auto& visit) {
    for (std::size_t i = 0; i < parts_.arrays.size(); ++i)
      if (parts_.is_whole(i)) keep_whole(i);
    for (std::uint64_t first = work_.first; first < work_.rows; first += chunk_rows_) {
      visit(first, std::min(chunk_rows_, work_.rows - first));
      if (parts_.halted(results)) return false;
    }
    return true;
  }

  /// So that an array is sent once, however many chunks there are, and however many stages index it.
  void keep_whole(std::size_t index) {
    array_ref& array = parts_.arrays[index];
    for (std::size_t i = 0; i < index && array.backing == nullptr; ++i)
      if (const array_ref& twin = parts_.arrays[i];
          parts_.is_whole(i) && twin.data == array.data && twin.bytes() == array.bytes())
        array.backing = twin.backing;
    keep_on_device({&array, 1});
  }

  void reduce(bits* results) {
    const std::size_t size = ir::result_count(work_.what.code);
    std::vector<bits> sets;
    each_chunk(results, [&](std::uint64_t first, std::uint64_t count) {
      parts_.run(first, count, nullptr, results, run_chunk_);
      sets.insert(sets.end(), results, results + size);
    });
    parts_.merge(sets, sets.size() / size, results);
  }

  driver& device_;
  const job& work_;
  job_parts parts_;
  job_parts::runner run_chunk_;
  std::uint64_t chunk_rows_ = 0;
};
}  // namespace weft::detail
