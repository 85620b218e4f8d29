// What is Metal's own: what it lacks, its atomics, and how a kernel takes its arguments.
#pragma once

#include <weft/codegen/symbols.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace weft::detail::codegen {
/// A kernel has 31 buffers, and the first holds its numbers.
inline constexpr std::size_t most_metal_arrays = 30;

[[noreturn]] inline void refuse_in_metal(const ir::kernel& kernel, const std::string& reason) {
  fail(kernel.written == nullptr       ? "the pipeline's kernel "
       : kernel.written->is_function() ? "the function "
                                       : "the kernel ",
       kernel.name, " has no Metal source: it ", reason);
}

/// The language for these kernels. Throws if one needs what Metal lacks.
inline language metal_for(std::span<const ir::kernel> kernels) {
  language target = metal_language;
  for (const ir::kernel& kernel : kernels) {
    if (kernel.written != nullptr ? kernel.written->uses_double() : ir::uses_type(kernel.code, scalar::f64))
      refuse_in_metal(kernel, "uses double, which Metal does not have");
    if (ir::uses_wide_atomics(kernel.code)) refuse_in_metal(kernel, "uses a 64-bit atomic, which Metal does not have");
    if (ir::contains(kernel.code, opcode::clock)) refuse_in_metal(kernel, "reads a clock, which Metal does not have");
    // Other memory is coherent only within a group.
    for (const ir::instruction& each : kernel.code)
      if (each.op == opcode::fence && each.immediate != to_bits(memory_scope::group))
        target.global = "device coherent(device) ";
  }
  return target;
}

inline constexpr std::string_view metal_compare_exchange = R"(// Metal's own may fail for no reason.
template <class T, class Pointer>
static T weft_compare_exchange(Pointer place, T expected, T desired) {
  T found = expected;
  while (!atomic_compare_exchange_weak_explicit(place, &found, desired, memory_order_relaxed, memory_order_relaxed))
    if (found != expected) break;
  return found;
}
)";

inline bool compares_and_exchanges(ir::table_view code) {
  return std::any_of(code.begin(), code.end(), [](const ir::instruction& each) {
    return each.op == opcode::atomic && ir::atomic_form::of(each).what == ir::update::compare_exchange;
  });
}

inline std::string spell_metal_atomic(ir::table_view code, const ir::instruction& each, const language& target) {
  const bool is_argument = is_argument_array(code[code[each.operands[0]].operands[0]]);
  const std::string place = concat("((", is_argument ? target.global : target.shared, "atomic_$T*)&$0, ");
  const ir::update what = ir::atomic_form::of(each).what;
  if (what == ir::update::compare_exchange) return concat("weft_compare_exchange<$T>", place, "$2, $1)");
  constexpr const char* names[] = {"fetch_add", "fetch_min", "fetch_max", "fetch_and", "fetch_or",
                                   "fetch_xor", "exchange",  "",          "load",      "store"};
  return concat("atomic_", names[to_bits(what)], "_explicit", place, what == ir::update::load ? "" : "$1, ",
                "memory_order_relaxed)");
}

/// Whether `name` stands in `text` as a whole word.
inline bool mentions(const std::string& text, const std::string& name) {
  const auto is_gap = [&](std::size_t at) { return std::string_view(" \n()[],;!~-&*").find(text[at]) != text.npos; };
  for (std::size_t at = 1; (at = text.find(name, at)) != text.npos; ++at)
    if (is_gap(at - 1) && is_gap(at + name.size())) return true;
  return false;
}

/// A kernel takes no number by value, so they all come in one struct, with C's layout.
struct metal_kernel {
  metal_kernel(const ir::kernel& kernel, const std::vector<declared_parameter>& given, const std::string& body) {
    const std::string type = "arguments_of_" + kernel.name;
    const auto add = [&](std::string text, std::string remark = {}) {
      parameters.push_back({std::move(text), std::move(remark), {}, scalar::u64});
    };
    add(concat("constant ", type, "& arguments [[buffer(0)]]"));
    before = concat("struct ", type, " {\n");
    for (const declared_parameter& each : given) {
      const std::string buffer = concat(" [[buffer(", parameters.size(), ")]]");
      if (each.name == "faults") {
        // It is never coherent, so that all files have one weft_report. Metal's validation refuses an unbound buffer.
        add("device uint* faults" + buffer, "always bind it; see weft_report");
      } else if (each.text.find('*') != std::string::npos) {
        add(each.text + buffer, each.remark);
      } else {
        before += concat("  ", each.text, ";", each.remark.empty() ? "" : "  // ", each.remark, "\n");
        if (mentions(body, each.name)) unpacking += concat("  const ", each.text, " = arguments.", each.name, ";\n");
      }
    }
    if (const std::size_t arrays = parameters.size() - 1; arrays > most_metal_arrays)
      refuse_in_metal(kernel, concat("takes ", arrays, " arrays, and Metal has room for ", most_metal_arrays));
    before += "};\n\n";
    if (kernel.written == nullptr) before += concat("[[max_total_threads_per_threadgroup(", kernel.group_size, ")]]\n");
    else if (kernel.written->has_sized_shared())
      add("threadgroup ulong* weft_shared [[threadgroup(0)]]", "large enough for every tile");
    add("uint3 thread_in_group [[thread_position_in_threadgroup]]");
    add("uint3 group_in_grid [[threadgroup_position_in_grid]]");
    add("uint3 threads_in_group [[threads_per_threadgroup]]");
    add("uint3 thread_in_grid [[thread_position_in_grid]]");
  }

  std::string before;  ///< the kernel's head
  std::vector<declared_parameter> parameters;
  std::string unpacking;  ///< the first lines of its body
};
}  // namespace weft::detail::codegen
