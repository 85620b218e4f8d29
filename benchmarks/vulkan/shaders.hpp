// The hand-written shaders, in each form that might be a device's quickest. They check no bounds and leave no tail.
#pragma once

#include <string>
#include <vector>

namespace bench {
struct shader_form {
  bool by_address;  ///< or by ordinary bindings
  bool in_words;    ///< it moves floats in pairs, as 64-bit words
  unsigned group;
  unsigned trips;  ///< of a thread, with four floats in each; 0 for one float and no loop

  [[nodiscard]] unsigned floats_in_group() const { return group * (trips == 0 ? 1 : 4 * trips); }

  [[nodiscard]] std::string name() const {
    return std::string(by_address ? "addresses" : "bindings") + (in_words ? ", 64-bit words" : "") + ", groups of " +
           std::to_string(group) + ", " + std::to_string(floats_in_group() / group) + " a thread";
  }

  [[nodiscard]] std::string shader(const std::string& result, const std::string& body) const {
    return "#version 460\n#define RESULT " + result + "\n#define BY_ADDRESS " + std::to_string(int{by_address}) +
           "\n#define IN_WORDS " + std::to_string(int{in_words}) + "\n#define GROUP " + std::to_string(group) +
           "\n#define TRIPS " + std::to_string(trips) + R"(
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = GROUP) in;
#if TRIPS == 0
#define FLOATS float
#define EACH(i) const uint i = gl_GlobalInvocationID.x;
#else
#define FLOATS vec4
#define EACH(i) for (uint n = 0, i = gl_WorkGroupID.x * GROUP * TRIPS + gl_LocalInvocationID.x; n < TRIPS; ++n, i += GROUP)
#endif
#if IN_WORDS
#define STORED u64vec2
vec4 get(u64vec2 w) { return uintBitsToFloat(uvec4(unpackUint2x32(w.x), unpackUint2x32(w.y))); }
u64vec2 put(vec4 f) { return u64vec2(packUint2x32(floatBitsToUint(f.xy)), packUint2x32(floatBitsToUint(f.zw))); }
#else
#define STORED FLOATS
#define get
#define put
#endif
#if BY_ADDRESS
layout(buffer_reference) readonly buffer source { STORED at[]; };
layout(buffer_reference) writeonly buffer target { RESULT at[]; };
layout(push_constant) uniform pushed { source x, y; target z; float factor; };
#else
layout(binding = 0) restrict readonly buffer first { STORED at[]; } x;
layout(binding = 1) restrict readonly buffer second { STORED at[]; } y;
layout(binding = 2) restrict writeonly buffer target { RESULT at[]; } z;
layout(push_constant) uniform pushed { layout(offset = 24) float factor; };
#endif
)" + body;
  }
};

/// A kernel says how its work is divided, so its peers are only those with `one_a_thread`.
inline std::vector<shader_form> all_forms(bool one_a_thread) {
  std::vector<shader_form> all;
  for (const bool by_address : {false, true}) {
    if (one_a_thread) {
      for (const unsigned group : {128U, 256U, 1024U}) all.push_back({by_address, false, group, 0});
      continue;
    }
    for (const bool in_words : {false, true})
      for (const unsigned group : {8U, 256U})
        for (const unsigned trips : {8U, 256U}) all.push_back({by_address, in_words, group, trips});
  }
  return all;
}

inline std::string triad_shader(const shader_form& form) {
  return form.shader("STORED", "void main() { EACH(i) z.at[i] = put(get(x.at[i]) + factor * get(y.at[i])); }\n");
}

/// Each group writes its sum of `term`, which is in terms of the four floats `v`.
inline std::string sum_shader(const shader_form& form, const std::string& term) {
  return form.shader("float", R"(
shared float sums[GROUP];
void main() {
  vec4 sum = vec4(0);
  EACH(i) {
    const vec4 v = get(x.at[i]);
    sum += )" + term + R"(;
  }
  const uint own = gl_LocalInvocationID.x;
  sums[own] = (sum.x + sum.y) + (sum.z + sum.w);
  barrier();
  if (own != 0) return;
  float total = 0;
  for (uint k = 0; k < GROUP; ++k) total += sums[k];
  z.at[gl_WorkGroupID.x] = total;
}
)");
}
}  // namespace bench
