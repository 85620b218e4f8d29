// What the driver needs to know of a SPIR-V module.
#pragma once

#include <weft/core/error.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace weft::detail::vulkan {
/// The numbers of specialization constants: a group's size along x, y and z, the shared bytes of the launch, and then
/// the low word of each argument.
inline constexpr std::uint32_t shared_bytes_constant = 3, first_argument_constant = 4;

struct module_outline {
  /// `words` are glslang's, and so are sound.
  explicit module_outline(std::span<const std::uint32_t> words) {
    // Their numbers in the SPIR-V specification.
    enum : std::uint32_t {
      header = 5,
      execution_mode = 16,
      decorate = 71,
      local_size = 17,
      spec_id = 1,
      workgroup = 4
    };
    enum : std::uint32_t { boolean = 20, integer, floating, vector, array = 28, structure = 30, pointer = 32 };
    enum : std::uint32_t { constant = 43, function = 54, variable = 59 };
    std::map<std::uint32_t, std::size_t> known;  // the bytes of a type or of what it points to; a constant's value
    for (std::size_t at = header; at < words.size() && (words[at] & 0xffff) != function; at += words[at] >> 16) {
      const std::span<const std::uint32_t> operand = words.subspan(at + 1, (words[at] >> 16) - 1);
      switch (words[at] & 0xffff) {
        case execution_mode:
          if (operand[1] == local_size) group_size = {operand[2], operand[3], operand[4]};
          break;
        case decorate:
          if (operand[1] == spec_id) constants.push_back(operand[2]);
          break;
        case boolean: known[operand[0]] = 4; break;
        case integer:
        case floating: known[operand[0]] = operand[1] / 8; break;
        case vector: known[operand[0]] = known[operand[1]] * operand[2]; break;
        case array: known[operand[0]] = known[operand[1]] * known[operand[2]]; break;
        case structure:
          for (const std::uint32_t member : operand.subspan(1)) known[operand[0]] += known[member];
          break;
        case pointer: known[operand[0]] = known[operand[2]]; break;
        case constant: known[operand[1]] = operand[2]; break;
        case variable:
          if (operand[2] == workgroup)
            fixed_shared_bytes += known[operand[0]], sized_arrays += known[operand[0]] == 0 ? 1 : 0;
          break;
        default: break;
      }
    }
    std::sort(constants.begin(), constants.end());
    constants.erase(std::unique(constants.begin(), constants.end()), constants.end());
  }

  std::vector<std::uint32_t> constants;         ///< the specialization constants that it has, in order
  std::array<unsigned, 3> group_size{1, 1, 1};  ///< where no constant gives another
  std::size_t fixed_shared_bytes = 0;           ///< of the arrays whose length no constant gives
  std::size_t sized_arrays = 0;                 ///< the others
};
}  // namespace weft::detail::vulkan
