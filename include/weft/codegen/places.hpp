// Spells an element of an array, which is $0, at the index $1.
#pragma once

#include <weft/codegen/exactness.hpp>
#include <weft/codegen/symbols.hpp>
#include <weft/codegen/words.hpp>

#include <string>

namespace weft::detail::codegen {
/// A shader indexes arrays in 32 bits, so it finds an argument's elements by their addresses.
inline std::string addressed(std::string_view type, bits stride, bits offset = 0) {
  return concat("at_", type, "($0 + ", stride, "ul * $1", offset == 0 ? "" : concat(" + ", offset), ").value");
}

/// A pattern's load or write, in a shader.
inline std::string addressed_access(const ir::instruction& each) {
  if (moves_words(each))
    return concat(each.op == opcode::load_wide ? "weft_load_" : "weft_store_", vulkan_language.wide, "($0 + ",
                  size_of(each.type), "ul * $1", each.op == opcode::load_wide ? ")" : ", $2)");
  const bool is_wide = each.op == opcode::load_wide || each.op == opcode::write_wide;
  return addressed(is_wide ? vulkan_language.wide : "$T", size_of(each.type)) + (arity_of(each.op) == 3 ? " = $2" : "");
}

/// The function that reports faults has an array, but no `names`.
inline std::string spell_place(const ir::instruction& place, const ir::instruction& array, const language& target,
                               const symbols* names) {
  const element_type* const element = names != nullptr ? names->record_in(array) : nullptr;
  const auto [stride, offset] = ir::spacing::of(place);
  const bool is_field = element != nullptr && stride == element->size;
  const auto [path, type] = is_field ? path_to(*element, offset) : field_path{"", array.type};
  if (target.is_shader && is_argument_array(array))
    return is_field && type == place.type && size_of(type) == narrowest_size(*element)
               ? addressed(names->type_of(*element), stride) + path
               : addressed("$T", stride, offset);
  if (target.is_shader && array.op == opcode::table && is_float(array.type))
    return hidden(names->is_encoded(array) ? cast_to(opcode::reinterpret, place.type, "$0[$1]", target) : "$0[$1]");
  if (target.is_shader) return "$0[$1]";

  const std::string_view space = array.op == opcode::local   ? ""
                                 : array.op == opcode::table ? target.constant
                                 : is_argument_array(array)  ? target.global
                                                             : target.shared;
  const std::string pointer = concat(space, array.op == opcode::input ? "const " : "", "$T*");
  if (is_field) return type == place.type ? "$0[$1]" + path : concat("(*(", pointer, ")&$0[$1]", path, ")");
  if (element == nullptr && place.type == array.type && stride == size_of(place.type)) return "$0[$1]";
  if (stride == size_of(place.type)) return concat("((", pointer, ")$0)[$1]");
  return concat("((", pointer, ")$0)[$1 * ", stride / size_of(place.type), " + ", offset / size_of(place.type), "]");
}
}  // namespace weft::detail::codegen
