// What the vector loops of all targets share: how they are called, and the scalar work at their two ends.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/cpu/shape.hpp>

#include <cstring>

namespace weft::detail::cpu {
/// What every call of a loop in one run reads.
struct sources {
  const bits* scalars = nullptr;
  const bits* uniforms = nullptr;  ///< by instruction; set only if the table computes any
  const void* const* arrays = nullptr;
  std::uint64_t rows = 0;  ///< in the whole run, which tells whether the columns can be in the cache
  bool followed = false;   ///< the same thread takes the next chunk
  bool streaming = false;  ///< stores bypass the cache; the outputs of a whole range are then aligned to 64 bytes
  bool fences = true;      ///< each call then waits for them
};

/// A filter stores whole vectors, so it may write this many rows of rubbish after those that it keeps.
inline constexpr std::size_t most_rubbish = 16;

/// Runs `count` rows from `first`, stores at the start of `outputs`, fills `results` and gives the rows stored.
using sweep_function = std::size_t (*)(const sources& from, std::uint64_t first, std::size_t count,
                                       void* const* outputs, bits* results);

/// Adds the results of later rows to those of earlier ones.
using merge_function = void (*)(const sources& from, bits* earlier, const bits* later);

/// Rows of a scan. Unless `output` is null, each gets `offset` merged with the state of the rows up to it.
struct scan_block {
  const void* input;
  std::size_t count;
  bits offset;
  void* output;
  bool inclusive;
  bool streaming;     ///< stores may bypass the cache
  std::size_t ahead;  ///< how many rows on this thread will read next from memory
};

template <class T>
struct alignas(64) sum_lanes {
  static constexpr std::size_t count = sum_lane_bytes / sizeof(T);
  T block[count];
  T total[count];
};

/// For each subset of `Lanes` lanes, the shuffle of a vector's `Units` units that brings those lanes to its front.
template <std::size_t Lanes, std::size_t Units>
struct alignas(64) packing_table {
  std::uint8_t at[std::size_t{1} << Lanes][Units] = {};

  constexpr packing_table() {
    for (std::size_t subset = 0; subset < std::size_t{1} << Lanes; ++subset) {
      std::uint8_t* next = at[subset];
      for (std::size_t unit = 0; unit < Units; ++unit)
        if ((subset >> (unit * Lanes / Units) & 1) != 0) *next++ = static_cast<std::uint8_t>(unit);
    }
  }
};

template <std::size_t Lanes, std::size_t Units>
inline constexpr packing_table<Lanes, Units> packing_orders;

template <ir::id Index, class T>
struct slot {
  T value;
};

/// Values of any types, by instruction. Once all is inlined, the compiler takes it apart into registers.
template <class... Slots>
struct file : Slots... {};

template <ir::id Index, class T>
WEFT_TINY T& get(slot<Index, T>& each) {
  return each.value;
}

/// The scalars and pointers that a loop reads, copied to where no store can alias them.
template <class Code>
struct leaves {
  bits uniform[Code::size];
  const char* array[Code::size];
  bool trapped = false;

  template <ir::id... Uniforms, ir::id... Arrays>
  WEFT_INLINE leaves([[maybe_unused]] const sources& from, std::integer_sequence<ir::id, Uniforms...>,
                     std::integer_sequence<ir::id, Arrays...>) {
    constexpr bool computed = Code::form.computes_uniforms;
    [[maybe_unused]] const bool expansion[] = {
        computed,
        (uniform[Uniforms] = computed ? from.uniforms[Uniforms] : from.scalars[Code::at[Uniforms].immediate], true)...,
        (array[Arrays] = static_cast<const char*>(from.arrays[Code::at[Arrays].immediate]), true)...};
  }
};

inline constexpr std::size_t cache_line = 64;

inline namespace WEFT_BUILD {
/// Copies the last rows of a column to `spare` and fills it up with zeros, so that no load passes the column's end.
WEFT_OUTLINE inline const char* pad(char* spare, std::size_t capacity, const char* rows, std::size_t bytes) {
  std::memset(spare, 0, capacity);
  std::memcpy(spare, rows, bytes);
  return spare;
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail::cpu
