// Declares records with the host's layout.
#pragma once

#include <weft/codegen/literals.hpp>
#include <weft/codegen/names.hpp>
#include <weft/core/element_type.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace weft::detail::codegen {
/// Something that a kernel needs before it. It has a name if another translation unit may hold it too.
struct declaration {
  std::string name, text;
};

/// A shader's `at_T(address).value` is the `T` at an address. `WEFT_MEMORY` says whether that is coherent.
inline declaration reference_to(std::string_view type, bits alignment) {
  return {"", concat("layout(buffer_reference, scalar, buffer_reference_align = ", alignment, ") WEFT_MEMORY at_", type,
                     " { ", type, " value; };\n")};
}

/// No keyword, built-in or macro of any dialect ends in a lone underscore. A name that has to change may meet another,
/// so its offset follows.
inline std::string name_of(const field& member) {
  std::string plain = identifier(member.name);
  if (concat(plain, "_").starts_with("gl_") || concat(plain, "_").starts_with("GL_")) plain.insert(0, "user_");
  return plain == member.name ? plain + "_" : concat(plain, "_at", member.offset);
}

struct field_path {
  std::string text;
  scalar type;
};

/// What selects the scalar at `offset` in an element.
inline field_path path_to(const element_type& element, std::uint32_t offset) {
  field_path path{"", stored_type(element.number)};
  if (element.is_array) {
    path = path_to(*element.item, offset % element.item->size);
    path.text.insert(0, concat("[", offset / element.item->size, "]"));
  }
  for (const field& each : element.fields) {
    if (offset < each.offset || offset - each.offset >= each.type->size) continue;
    path = path_to(*each.type, offset - each.offset);
    path.text.insert(0, "." + name_of(each));
  }
  return path;
}

/// `records` are those that the translation unit has declared, which keeps apart two that have one name. In GLSL a
/// function would hide a record, so they start differently.
inline std::string record_name(const element_type& type, const language& target,
                               const std::vector<const element_type*>& records) {
  const char* const stem = target.is_shader ? "record" : "weft";
  const std::string plain = identifier(type.name);
  std::size_t namesakes = 0;
  for (std::size_t i = 0; *records[i] != type; ++i) namesakes += identifier(records[i]->name) == plain ? 1U : 0U;
  return namesakes == 0 ? concat(stem, "_", plain) : concat(stem, namesakes + 1, "_", plain);
}

inline std::string type_name(const element_type& type, const language& target,
                             const std::vector<const element_type*>& records) {
  return type.is_scalar() ? std::string(target.name_of(stored_type(type.number)))
                          : concat(target.is_shader ? "" : "struct ", record_name(type, target, records));
}

/// Appends the declarations that `type` needs and that are not among `records`.
inline void declare(const element_type& type, const language& target, std::vector<const element_type*>& records,
                    std::vector<declaration>& all) {
  if (type.is_array) return declare(*type.item, target, records, all);
  if (type.is_scalar() ||
      std::any_of(records.begin(), records.end(), [&](const element_type* each) { return *each == type; }))
    return;
  std::string body;
  std::uint32_t offset = 0;
  while (offset < type.size) {
    const field* next = nullptr;
    for (const field& each : type.fields)
      if (each.offset >= offset && (next == nullptr || each.offset < next->offset)) next = &each;
    const std::uint32_t start = next != nullptr ? next->offset : type.size;
    if (start > offset)
      body += concat(target.is_shader ? "  int8_t" : "  char", " unlisted", offset, "[", start - offset, "];\n");
    if (next == nullptr) break;
    declare(*next->type, target, records, all);
    std::string bounds;
    const element_type* item = next->type;
    for (; item->is_array; item = item->item) bounds += concat("[", item->size / item->item->size, "]");
    body += concat("  ", type_name(*item, target, records), " ", name_of(*next), bounds, ";\n");
    offset = start + next->type->size;
  }
  records.push_back(&type);
  const std::string name = record_name(type, target, records);
  const std::string alignment = expand(target.aligned, target, {.immediate = type.alignment});
  all.push_back({name, concat("struct ", qualified(alignment, name), " {\n", body, "};\n")});
}
}  // namespace weft::detail::codegen
