// A kernel made from a table at run time. It costs no CPU loop to compile, and the interpreter and drivers can run it.
#pragma once

#include <weft/weft.hpp>

#include <atomic>
#include <span>
#include <vector>

#include "harness.hpp"

namespace tests {
namespace ir = weft::detail::ir;

class table_kernel {
 public:
  using cpu_loop = ir::thread_fault (*)(const ir::launch_frame&);

  /// `given` lacks only its `code`.
  explicit table_kernel(ir::written_kernel given, bool unchecked = false, cpu_loop on_cpu = nullptr)
      : code_(ir::with_requirements(given.recorded)), uses_(given.parameters.size()) {
    if (unchecked) code_ = ir::without_requirements(code_);
    given.code = code_;
    ir::find_array_uses(code_, given.parameters, uses_.data());
    program_.source = given;
    program_.uses = uses_;
    program_.grouped = ir::uses_groups(code_);
    program_.shared_bytes = ir::bytes_of(code_, weft::detail::opcode::shared);
    program_.run = on_cpu;
    program_.serial = &serial_;
  }
  table_kernel(const table_kernel&) = delete;
  table_kernel& operator=(const table_kernel&) = delete;

  /// On the default device, unless that is the CPU and there is no loop for it.
  weft::validation_options options{};

  template <class... Arguments>
  [[nodiscard]] weft::validation_report validate(const weft::grid& threads, Arguments&&... arguments) const {
    weft::validation_options placed = options;
    if (!placed.devices)
      placed.devices.emplace(is_run_on("cpu") && program_.run == nullptr ? 0 : 1, weft::default_device());
    return weft::validate(weft::detail::kernel_access::handle_to(&program_).plan(threads, arguments...), placed);
  }

  /// Runs the interpreter on the arguments themselves.
  template <class... Arguments>
  weft::detail::check::findings interpret(const weft::grid& threads, Arguments&&... arguments) const {
    const weft::detail::launch work = weft::detail::simt::bind_arguments(program_, threads, arguments...);
    return interpret(program_.source.recorded, weft::detail::host_launch_frame(work));
  }

  static weft::detail::check::findings interpret(ir::table_view recorded, ir::launch_frame frame) {
    if (frame.group[0] == 0) frame.group = {1, 1, 1};
    return weft::detail::check::launch_interpreter(recorded, frame).run(1000);
  }

 private:
  ir::table code_;
  std::vector<ir::array_use> uses_;
  std::atomic<std::uint64_t> serial_ = 0;
  weft::detail::kernel_program program_{};
};

/// What a kernel's lambda records.
template <class Body>
constexpr ir::written_kernel recording_of(Body /*body*/) {
  using author = weft::detail::simt::kernel_body<Body>;
  using written = weft::detail::simt::written_by<author>;
  static_assert(written::kept.found == weft::detail::simt::mistake::none);
  return {"trial", author::parameters, {written::kept.attachments, written::kept.attached}, written::view, {}};
}
}  // namespace tests
