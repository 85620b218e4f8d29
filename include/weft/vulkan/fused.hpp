// Vulkan lets `fma` round twice, and does not tell whether it does. So a kernel finds out.
#pragma once

#include <weft/vulkan/compiler.hpp>
#include <weft/vulkan/kernel.hpp>
#include <weft/vulkan/timeline.hpp>

#include <bit>
#include <cstring>
#include <string>

namespace weft::detail::vulkan {
/// Whether it rounds once in each type that the device has. (1 + e)(1 - e) - 1 is then -e², and otherwise 0. The 1 is
/// the rounded product, which a driver that splits `fma` would use twice.
inline bool has_fused_fma(context& home, heap& memory, timeline& line, const std::string& macros) {
  const kernel_source source{R"(#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer flag { int value; };
layout(push_constant) uniform slots {
  flag fused;
  float narrow;
#ifdef HAS_DOUBLE
  double wide;
#endif
};
void main() {
  precise float one = (1 + narrow) * (1 - narrow), rest = fma(1 + narrow, 1 - narrow, -one);
  fused.value = int(rest == -narrow * narrow);
#ifdef HAS_DOUBLE
  precise double wide_one = (1 + wide) * (1 - wide), wide_rest = fma(1 + wide, 1 - wide, -wide_one);
  if (wide_rest != -wide * wide) fused.value = 0;
#endif
})",
                             "fused"};
  const bool has_double = home.facts.capabilities.double_precision;
  const kernel trial(
      home,
      float_controls(home.physical).applied_to(spirv_of(source, macros + (has_double ? "#define HAS_DOUBLE\n" : ""))),
      source.label());
  const std::optional<region> room = memory.find_room(sizeof(int), memory_kind::host_visible);
  if (!room) fail("out of memory on ", home.facts.description, ": no room for ", sizeof(int), " bytes");
  const block answer(*room, true);
  const kernel_argument arguments[] = {
      {&answer}, {nullptr, std::bit_cast<std::uint32_t>(0x1p-23F)}, {nullptr, std::bit_cast<bits>(0x1p-52)}};
  const dispatch one(trial, {}, arguments);

  timeline::turn held = line.take_turn();
  one.record(home, line.next(one.accesses), {});
  line.keep(one.pipeline);
  line.keep(room->owner);
  line.wait(held);
  int fused = 0;
  std::memcpy(&fused, room->mapped, sizeof(fused));
  return fused != 0;
}
}  // namespace weft::detail::vulkan
