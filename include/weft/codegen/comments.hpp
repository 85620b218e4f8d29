// What generated source tells someone who calls a user's kernel by hand.
#pragma once

#include <weft/codegen/symbols.hpp>

#include <string>

namespace weft::detail::codegen {
inline std::string faults_comment() {
  using namespace ir;
  static_assert(fault_header_words == 2 && fault_entry_words == 5);
  return concat(
      "// A thread that faults touches nothing out of bounds, but the kernel's results are then unspecified.\n"
      "// `faults` is null, or points to ",
      fault_header_words + most_fault_entries * fault_entry_words,
      " words of which the first two start at zero. After the launch, faults[1] is\n"
      "// zero if no thread faulted. Otherwise it counts the entries from faults[2] on, of which at most ",
      most_fault_entries,
      " are kept.\n"
      "// An entry has five words: the thread's number, counted along x first (low word, high word); the cause, as a "
      "call\n"
      "// of weft_report gives and explains it; and the index (low, high). The lowest thread's entry is always the "
      "same.\n");
}

inline std::string cause_comment(bits immediate, const symbols& names) {
  using enum ir::cause::kind;
  const auto [what, detail, index_is_unsigned] = ir::cause::of(immediate);
  if (what == zero_divisor) return "a divisor of zero";
  if (what == zero_step) return "a step of zero";
  if (what <= sized_shared)
    return concat(what == row      ? "a row"
                  : what == column ? "a column"
                                   : "an index",
                  " outside ", names.parameter_name(detail));
  constexpr const char* arrays[] = {"a shared array", "a thread's array", "a table", "a field"};
  return concat("an index outside ", arrays[what - shared], " of ", detail);
}

/// How to launch or call it.
inline std::string usage_comment(const ir::written_kernel& written, dialect target) {
  if (written.is_function())
    return concat("// It checks for no fault.",
                  target == dialect::cuda ? " To call it from another file, compile both with -rdc=true." : "", "\n");
  if (ir::uses_groups(written.code))
    return concat("// Launch exactly grid_x by grid_y by grid_z threads, in groups of at most ", ir::largest_group,
                  ".\n");
  const bool y = ir::uses_dimension(written.code, 1), z = ir::uses_dimension(written.code, 2);
  return concat("// Launch grid_x by grid_y by grid_z threads, in groups of any size. More may be launched along x",
                y && z ? ", y and z"
                : y    ? " and y"
                : z    ? " and z"
                       : " alone",
                ".\n");
}
}  // namespace weft::detail::codegen
