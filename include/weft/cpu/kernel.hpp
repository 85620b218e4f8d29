// The CPU back end for one kernel.
#pragma once

#include <weft/cpu/interior.hpp>
#include <weft/cpu/launch.hpp>
#include <weft/cpu/targets.hpp>
#include <weft/cpu/vectorize.hpp>
#include <weft/ir/frozen.hpp>
#include <weft/ir/passes/sub_groups.hpp>

namespace weft::detail::cpu::inline WEFT_BUILD {
template <class Table>
struct emulated {
  static constexpr std::size_t expected_size = 4 * Table::size + 32;
  static constexpr ir::table make() { return ir::without_sub_groups(Table::view); }
};

template <class Table>
struct vectorized {
  static constexpr std::size_t expected_size = 2 * Table::size + 32;
  static constexpr ir::table make() { return vectorize(Table::view); }
};

template <class Table>
struct inner {
  static constexpr std::size_t expected_size = 2 * Table::size + 32;
  static constexpr ir::table make() { return interior_of(Table::view); }
};

/// Runs a frozen table that has its requirements, or has done without them.
template <class Table, bool Fuses>
class kernel_backend {
  using plain = std::conditional_t<ir::uses_sub_groups(Table::view), ir::frozen<emulated<Table>>, Table>;
  static constexpr duty serves = ir::uses_groups(plain::view)       ? duty::groups
                                 : gains_from_interior(plain::view) ? duty::edges
                                                                    : duty::rows;
  using code = compiled_kernel<ir::frozen<vectorized<plain>>, Fuses, serves>;
  using interior = compiled_kernel<ir::frozen<vectorized<ir::frozen<inner<plain>>>>, Fuses, duty::interior>;
  static constexpr std::size_t local_bytes = ir::bytes_of(plain::view, opcode::local);

  // The x86 baseline has no interior, and AVX-512 leaves its edges to AVX2.
  static constexpr kernel_loops loops = [] {
    kernel_loops all{.grouped = serves == duty::groups,
                     .shared_bytes = ir::bytes_of(plain::view, opcode::shared),
                     .local_bytes = local_bytes,
                     .thread_cost = code::form.thread_cost};
    all.levels[0] = baseline::kernel_loop_for<code, local_bytes>;
#if WEFT_AVX_TARGETS
    all.levels[1] = all.levels[2] = avx2::kernel_loop_for<code, local_bytes>;
    if constexpr (serves != duty::edges) {
      all.levels[2] = avx512::kernel_loop_for<code, local_bytes>;
    } else {
      all.interiors[1] = avx2::interior_loop_for<interior>;
      all.interiors[2] = avx512::interior_loop_for<interior>;
    }
#elif !WEFT_X86
    if constexpr (serves == duty::edges) all.interiors[0] = baseline::interior_loop_for<interior>;
#endif
    return all;
  }();

 public:
  static ir::thread_fault run(const ir::launch_frame& frame) { return launch_schedule(loops, frame).run(); }
};
}  // namespace weft::detail::cpu::inline WEFT_BUILD
