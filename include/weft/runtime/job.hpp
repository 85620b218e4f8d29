// Work as plain data: all that the runtime knows of a pipeline.
#pragma once

#include <weft/core/array.hpp>
#include <weft/ir/frame.hpp>
#include <weft/ir/math/routines.hpp>
#include <weft/ir/table.hpp>

#include <span>

namespace weft::detail {
struct job;

/// Work of at most this many instructions in all takes the CPU about as long as it takes to reach any other device.
inline constexpr std::uint64_t few_instructions = 1 << 19;

/// With fewer rows or threads than this, most of a GPU would be idle, however long they loop.
inline constexpr std::uint64_t few_threads = 256;

/// A pipeline with its terminal. There is one constant of this type for each that a program uses.
struct program {
  const char* name;
  ir::table_view code;  ///< guarded
  ir::precision mode;
  /// The CPU loop. It fills `results`, and gives the rows stored.
  std::uint64_t (*run)(const ir::frame& frame, bits* results);
  /// For a filter, the CPU loop that only counts, at result 1.
  std::uint64_t (*count)(const ir::frame& frame, bits* results);
  /// Merges `count` sets of results into the first.
  void (*merge)(const ir::frame& frame, bits* sets, std::size_t count);
  /// Throws if `results` tell of a fault. Null if there can be none.
  void (*raise_fault)(const job& work, const bits* results);
  /// Up to this many, the automatic choice is the CPU if the data is there.
  std::uint64_t few_rows = ir::contains(code, opcode::iterate) ? few_threads : few_instructions / (code.size() + 1);
};

/// Where stored rows go: to `arrays` or, if it is set, to `sink`.
class destination {
 public:
  std::span<const array_ref> arrays;
  ir::drain sink;

  /// Whether it has room for `rows` already, so that a filter need not count first.
  [[nodiscard]] virtual bool holds(std::uint64_t rows) const = 0;
  /// Makes room for `rows`, or throws. Nothing is stored before this, and a sink starts again after it.
  virtual void reserve(std::uint64_t rows) = 0;

 protected:
  ~destination() = default;
};

struct job {
  const program& what;
  std::uint64_t rows;
  std::span<const bits> scalars;
  std::span<const array_ref> arrays;
  destination* output = nullptr;
  std::uint64_t first = 0;  ///< as in a frame
};
}  // namespace weft::detail
