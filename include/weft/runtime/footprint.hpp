// The memory that work touches, and whether a device has room for it.
#pragma once

#include <weft/runtime/launch.hpp>
#include <weft/runtime/registry.hpp>
#include <weft/runtime/steps.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace weft::detail {
/// A block that a device would hold: all of a buffer, a copy of a host range, or room for results.
struct touch {
  const void* identity;  ///< null for a block that nothing else shares
  storage* backing;
  std::uint64_t bytes;
  bool is_fetched;    ///< what it holds now matters
  bool is_delivered;  ///< the host gets what is written, as it is no buffer
  bool is_written;
  bool streams;  ///< some rows need only some of it
};

/// A product that stops far below overflow, and far above any memory.
constexpr std::uint64_t bytes_in(std::uint64_t rows, std::uint64_t size) {
  return std::min(rows, std::uint64_t{1} << 50) * size;
}

class touches {
 public:
  std::vector<touch> all;

  void read(const array_ref& array, bool streams) { add(array, true, false, streams); }

  /// `rows` elements of `size` bytes are stored in `array`, which has no data if it is yet to be made, or else in a
  /// sink.
  void store(const array_ref* array, std::uint64_t rows, unsigned size, bool replaces) {
    if (array != nullptr && array->backing != nullptr) add(*array, !replaces, true, true);
    else
      all.push_back(
          {nullptr, nullptr, bytes_in(rows, size), false, array == nullptr || array->data != nullptr, true, true});
  }

  void add(const array_ref& array, bool is_fetched, bool is_written, bool streams) {
    if (array.size == 0) return;
    storage* const backing = array.backing;
    const touch next{backing != nullptr ? backing : array.data,
                     backing,
                     backing != nullptr ? backing->bytes() : array.bytes(),
                     is_fetched,
                     is_written && backing == nullptr,
                     is_written,
                     streams};
    // A slice may go through a copy on the device.
    if (backing != nullptr && offset_of(array) % slice_alignment != 0)
      all.push_back({nullptr, nullptr, array.bytes(), false, false, false, streams});
    for (touch& each : all) {
      if (each.identity != next.identity || each.bytes != next.bytes) continue;
      each.is_fetched |= next.is_fetched;
      each.is_delivered |= next.is_delivered;
      each.is_written |= next.is_written;
      each.streams &= next.streams;
      return;
    }
    all.push_back(next);
  }

 private:
  static constexpr std::size_t slice_alignment = 512;  // the most that a driver is known to ask of a part
};

/// A filter is taken to keep every row.
inline touches touches_of(const job& work) {
  touches found;
  for (const ir::instruction& each : work.what.code) {
    if (each.op == opcode::column || each.op == opcode::gather)
      found.read(work.arrays[each.immediate], !work.arrays[each.immediate].indexed);
    if (each.op != opcode::store) continue;
    const array_ref* const array = work.output->arrays.empty() ? nullptr : &work.output->arrays[each.immediate];
    found.store(array, work.rows, size_of(each.type),
                array != nullptr && work.what.count == nullptr && is_replaced_by(*array, work.rows));
  }
  return found;
}

inline touches touches_of(const launch& work) {
  touches found;
  for (std::size_t i = 0; i < work.arrays.size(); ++i)
    if (const ir::array_use& use = work.what->uses[i]; use.read || use.written)
      found.add(work.arrays[i], work.needs_contents(i), use.written, false);
  if (work.what->steps == nullptr) return found;
  // An algorithm's scratch, each array of which some step writes. One that several write is counted for each.
  rehearse(work, [&](const launch& step) {
    for (std::size_t i = 0; i < step.arrays.size(); ++i)
      if (const array_ref& each = step.arrays[i]; each.data == nullptr && each.size != 0 && step.what->uses[i].written)
        found.all.push_back({nullptr, nullptr, each.bytes(), false, false, false, false});
  });
  return found;
}

/// What a device would have to allocate for some blocks.
struct footprint {
  std::uint64_t bytes = 0, largest = 0;
  bool fits = true;

  /// If `streamed`, for only those that it would need whole even so.
  footprint(const driver& device, const touches& blocks, bool streamed = false) {
    for (const touch& each : blocks.all) {
      if ((streamed && each.streams) || (each.backing != nullptr && each.backing->has_room_on(device))) continue;
      bytes += each.bytes;
      largest = std::max(largest, each.bytes);
    }
    fits = bytes <= free_bytes_of(device) && largest <= device.facts().largest_allocation;
  }
};
}  // namespace weft::detail
