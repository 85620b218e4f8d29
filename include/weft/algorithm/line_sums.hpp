// Gives the CPU's own loops the arguments of the kernels of folding.hpp, and shares their totals among threads.
#pragma once

#include <weft/algorithm/operand.hpp>
#include <weft/cpu/targets.hpp>
#include <weft/host/parallel.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class T, bool Weighted>
class host_sums {
  using shape = cpu::line_sums<T>;

 public:
  static void short_rows(const ir::launch_frame& frame) { along_rows<kind::short_rows>(frame, 1, frame.scalars[4]); }
  static void pieces(const ir::launch_frame& frame) {
    along_rows<kind::pieces>(frame, frame.scalars[4], frame.scalars[6]);
  }

  static void strands(const ir::launch_frame& frame) {
    const bits* const given = frame.scalars;
    const shape work{.items = array(frame, 0),
                     .weights = Weighted ? array(frame, 8) : nullptr,
                     .totals = array(frame, 1),
                     .identity = from_bits<T>(given[4]),
                     .columns = given[2],
                     .stride = given[5],
                     .strands = given[1],
                     .jump = given[6],
                     .count = given[7],
                     .corner_x = given[8],
                     .corner_y = given[9]};
    share<kind::strands>(work, work.strands * work.columns, work.count + 1);
  }

 private:
  enum class kind : std::uint8_t { short_rows, pieces, strands };

  static T* array(const ir::launch_frame& frame, std::size_t i) { return static_cast<T*>(frame.arrays[i]); }

  template <kind Kind>
  static void along_rows(const ir::launch_frame& frame, bits totals_in_row, bits identity) {
    const host_matrix<T> items(frame, 0);
    const shape work{items.start,     Weighted ? array(frame, 3) : nullptr,
                     array(frame, 1), from_bits<T>(identity),
                     items.columns,   items.stride};
    share<Kind>(work, items.rows * totals_in_row, items.columns / totals_in_row + 1);
  }

  template <kind Kind, class Adder>
  static constexpr auto loop = [] {
    if constexpr (Kind == kind::short_rows) return Adder::short_rows;
    else if constexpr (Kind == kind::pieces) return Adder::pieces;
    else return Adder::strands;
  }();

  /// Memory bounds these, so AVX-512 would gain little.
  template <kind Kind>
  static void share(const shape& work, bits totals, bits items_in_total) {
    auto run = loop<Kind, cpu::baseline::line_adder<T, Weighted>>;
#if WEFT_AVX_TARGETS
    if (cpu::settings().level != 0) run = loop<Kind, cpu::avx2::line_adder<T, Weighted>>;
#endif
    const bits cost = totals * items_in_total * 2 * sizeof(T) / host::row_work;
    const host::pieces parts{totals, host::pieces::for_threads(cost).count};
    host::in_parallel(parts.count, cost,
                      [&](std::size_t part) { run(work, parts.start(part), parts.start(part + 1)); });
  }
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
