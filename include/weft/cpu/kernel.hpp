// The CPU back end for one kernel.
#pragma once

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

/// Runs a frozen table that has its requirements, or has done without them.
template <class Table, bool Fuses>
class kernel_backend {
  using plain = std::conditional_t<ir::uses_sub_groups(Table::view), ir::frozen<emulated<Table>>, Table>;
  using code = compiled_kernel<ir::frozen<vectorized<plain>>, Fuses, ir::uses_groups(plain::view)>;
  static constexpr std::size_t local_bytes = ir::bytes_of(plain::view, opcode::local);

  static constexpr kernel_loops loops{
      {baseline::kernel_loop_for<code, local_bytes>,
#if WEFT_AVX_TARGETS
       avx2::kernel_loop_for<code, local_bytes>, avx512::kernel_loop_for<code, local_bytes>
#endif
      },
      code::grouped,
      ir::bytes_of(plain::view, opcode::shared),
      local_bytes,
      code::form.thread_cost};

 public:
  static ir::thread_fault run(const ir::launch_frame& frame) { return launch_schedule(loops, frame).run(); }
};
}  // namespace weft::detail::cpu::inline WEFT_BUILD
