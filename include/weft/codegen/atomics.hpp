#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/error.hpp>
#include <weft/ir/memory.hpp>

#include <string>

namespace weft::detail::codegen {
/// Only for the types that patterns/atomics.hpp leaves.
inline std::string spell_atomic(const ir::instruction& each, dialect language) {
  using enum ir::update;
  const auto [what, scope] = ir::atomic_form::of(each);
  const auto which = static_cast<std::size_t>(what);
  const char* const operands = what == compare_exchange ? "(&$0, $2, $1)" : "(&$0, $1)";
  if (language == dialect::opencl) {
    constexpr const char* names[] = {"add", "min", "max", "and", "or", "xor", "xchg", "cmpxchg", "or", "xchg"};
    return concat(size_of(each.type) == 8 ? "atom_" : "atomic_", names[which],
                  what == load ? "(&$0, ($T)0)" : operands);
  }
  if (language == dialect::vulkan) {
    constexpr const char* names[] = {"Add", "Min", "Max", "And", "Or", "Xor", "Exchange", "CompSwap", "Or", "Exchange"};
    return concat("atomic", names[which],
                  what == compare_exchange ? "($0, $2, $1)"
                  : what == load           ? "($0, $T(0))"
                                           : "($0, $1)");
  }
  if (what == load) return "*(volatile $T*)&$0";
  if (what == store) return "*(volatile $T*)&$0 = $1";
  constexpr const char* names[] = {"Add", "Min", "Max", "And", "Or", "Xor", "Exch", "CAS"};
  constexpr const char* scopes[] = {"_block", "", "_system"};
  return concat("atomic", names[which], scopes[static_cast<std::size_t>(scope)], operands);
}
}  // namespace weft::detail::codegen
