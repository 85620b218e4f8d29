// What surrounds a kernel's function in GLSL: the types by which it reaches memory, and the `main` that calls it.
#pragma once

#include <weft/codegen/symbols.hpp>
#include <weft/codegen/words.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace weft::detail::codegen {
/// Vulkan guarantees 128 bytes of push constants.
inline constexpr std::size_t most_pushed_arguments = 16;

/// Arguments are coherent only where a thread may count on seeing what another has written, as that slows them.
inline std::string shader_start(std::span<const ir::kernel> kernels) {
  bool is_coherent = false, has_clock = false;
  for (const ir::kernel& kernel : kernels)
    for (const ir::instruction& each : kernel.code) {
      is_coherent |= each.op == opcode::fence || (each.op == opcode::barrier && each.immediate == ir::orders_global);
      has_clock |= each.op == opcode::clock;
    }
  return concat(
      "#version 460\n"
      "#extension GL_EXT_buffer_reference : require\n"
      "#extension GL_EXT_scalar_block_layout : require\n"
      "#extension GL_EXT_shader_explicit_arithmetic_types : require\n",
      has_clock ? "#extension GL_ARB_shader_clock : require\n" : "", "#define WEFT_MEMORY ",
      is_coherent ? "coherent buffer\n" : "buffer\n");
}

/// Those of the scalars and vectors that the table finds in its arguments.
inline std::vector<declaration> references_of(ir::table_view code, const language& target) {
  std::vector<declaration> all;
  for (const ir::instruction& each : code) {
    if (ir::checks_loops(each)) all.push_back(reference_to("uint", 4));
    const bool is_wide = each.op == opcode::load_wide || each.op == opcode::write_wide;
    if (moves_words(each)) add_word_access(each, all);
    else if ((is_wide || each.op == opcode::place || each.op == opcode::load || each.op == opcode::write) &&
             is_argument_array(code[each.operands[0]]))
      all.push_back(reference_to(expand(is_wide ? target.wide : "$T", target, each),
                                 size_of(each.type) * (is_wide ? each.immediate : 1)));
  }
  return all;
}

/// A driver may inline every call and run both sides of every branch, so a thread's one fault waits for `main`.
inline constexpr std::string_view deferred_report =
    R"(uint64_t weft_fault_thread = ~0ul, weft_fault_index;
uint weft_fault_cause;

void weft_report(uint64_t faults, uint64_t thread, uint cause, uint64_t index) {
  weft_fault_thread = thread;
  weft_fault_cause = cause;
  weft_fault_index = index;
}
)";

inline bool reports_faults(ir::table_view code) {
  return std::any_of(code.begin(), code.end(),
                     [](const ir::instruction& each) { return each.op == opcode::report && !ir::checks_loops(each); });
}

inline std::string group_layout(const ir::kernel& kernel) {
  if (kernel.written == nullptr) return concat("layout(local_size_x = ", kernel.group_size, ") in;\n");
  return "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;\n";
}

inline std::string entry_point(const ir::kernel& kernel, const std::vector<declared_parameter>& parameters,
                               const language& target) {
  std::string members, call;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const declared_parameter& each = parameters[i];
    // Narrow push constants are an optional feature.
    const bool is_narrow = size_of(each.type) < 4;
    members += concat("  layout(offset = ", i * sizeof(bits), ") ", target.name_of(is_narrow ? scalar::u32 : each.type),
                      " ", each.name, ";\n");
    const std::string member = "arguments." + each.name;
    call += concat(i == 0 ? "" : ",", "\n      ",
                   is_narrow ? concat(target.name_of(stored_type(each.type)), "(", member, ")") : member,
                   each.type == scalar::boolean ? " != 0" : "");
  }
  std::string text =
      parameters.size() <= most_pushed_arguments
          ? concat("layout(push_constant) uniform weft_arguments {\n", members, "} arguments;\n")
          : concat("layout(buffer_reference, buffer_reference_align = 8) readonly buffer weft_arguments {\n", members,
                   "};\nlayout(push_constant) uniform weft_pushed { weft_arguments arguments; };\n");
  text += concat("\nvoid main() {\n  ", kernel.name, "(", call, ");\n");
  if (reports_faults(kernel.code))
    text +=
        "  if (weft_fault_thread != ~0ul && arguments.faults != 0)\n"
        "    weft_publish(arguments.faults, weft_fault_thread, weft_fault_cause, weft_fault_index);\n";
  // lavapipe gives all loops one budget. Once that is spent, each ends after its first iteration.
  if (std::any_of(kernel.code.begin(), kernel.code.end(), ir::checks_loops))
    text += concat(
        "  // If the driver ends this loop early, it may have ended others.\n"
        "  uint trips = 0u;\n"
        "  while (trips < 2u + (gl_NumWorkGroups.z >> 31)) ++trips;\n"
        "  if (trips < 2u) atomicOr(at_uint(arguments.faults + 4).value, 0x",
        digits(ir::loop_was_cut, 16), "u);\n");
  return text + "}\n";
}
}  // namespace weft::detail::codegen
