// A shader moves four narrow elements as whole words. A GPU makes the same access either way, but lavapipe makes one
// for each component, so this halves the time of a pass over floats.
#pragma once

#include <weft/codegen/records.hpp>

#include <vector>

namespace weft::detail::codegen {
constexpr bool moves_words(const ir::instruction& each) {
  return (each.op == opcode::load_wide || each.op == opcode::write_wide) && each.immediate == 4 &&
         size_of(each.type) < 8;
}

/// Appends the function that makes such an access, and what that needs.
inline void add_word_access(const ir::instruction& each, std::vector<declaration>& all) {
  struct packing {
    std::string_view words, unpacked, packed;
  };
  constexpr packing by_size[] = {
      {"uint", "unpack8(words)", "pack32(parts)"},
      {"uint64_t", "unpack16(words)", "pack64(parts)"},
      {"u64vec2", "uvec4(unpack32(words.x), unpack32(words.y))", "u64vec2(pack64(parts.xy), pack64(parts.zw))"}};
  const auto [words, unpacked, packed] = by_size[size_of(each.type) / 2];
  const std::string lanes = expand("$Vvec4", vulkan_language, each);
  const std::string parts = expand("$Vvec4", vulkan_language, {.type = unsigned_type(each.type)});
  const std::string place = concat("at_", words, "(address).value");
  all.push_back(reference_to(words, bits{4} * size_of(each.type)));
  all.push_back(
      {"", each.op == opcode::load_wide
               ? concat(lanes, " weft_load_", lanes, "(uint64_t address) {\n  const ", words, " words = ", place,
                        ";\n  return ", is_float(each.type) ? "uintBitsToFloat" : lanes, "(", unpacked, ");\n}\n")
               : concat("void weft_store_", lanes, "(uint64_t address, ", lanes, " lanes) {\n  const ", parts,
                        " parts = ", is_float(each.type) ? "floatBitsToUint" : parts, "(lanes);\n  ", place, " = ",
                        packed, ";\n}\n")});
}
}  // namespace weft::detail::codegen
