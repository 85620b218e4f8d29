// Names that a user might give a kernel, for the real compilers to judge.
#pragma once

#include <weft/codegen/names.hpp>
#include <weft/core/error.hpp>

#include <set>
#include <sstream>
#include <string>

namespace tests {
/// What each becomes in `target`. Some become the same.
inline std::set<std::string> awkward_names(weft::dialect target) {
  std::istringstream words(
      "kernel global local constant private generic read_only pipe restrict half half8 float4 uint ulong2 longlong2 "
      "double4_16a dim3 size_t image2d_t sampler_t bool true int if class new this template xor typeof asm main "
      "min max abs step dot mix clamp length normalize select shuffle barrier rotate any all printf vload4 as_float "
      "convert_int4_sat_rte get_global_id atomic_add atom_inc native_sin half_exp2 sub_group_barrier mad24 "
      "sin sinf sinl sinf32x lgammaf_r y0 y1 j1 gamma norm normf rsqrtf lerp finite round fadd f32addf64 "
      "time clock index random rand_r div exit free malloc memset strlen system tm timezone toupper_l std read write "
      "getline "
      "threadIdx blockDim warpSize atomicAdd_block make_float4 tex2D cudaMalloc cudaSuccess CUstream_st ballot WARP_SZ "
      "A7 function_name inlined_at NAN INFINITY NULL EOF M_PI M_PI_F FLT_MAX INT_MAX CHAR_BIT CLK_LOCAL_MEM_FENCE "
      "CL_VERSION_1_2 cl_khr_fp64 CUDART_VERSION linux unix assert offsetof stdout defined __global__ _Bool 3d größe "
      "in out buffer shared layout precise sample filter input smooth vec3 dmat2x3 u8vec4 f16vec2 int64_t texture "
      "texture2D image2D sampler subgroupAdd floatBitsToInt inversesqrt packHalf2x16 pack32 findMSB gl_Position GL_ES "
      "VULKAN at_float record_point arguments trips memoryBarrier clockARB debugPrintfEXT roundEven average equal "
      "scale histogram fill exchange blur add");
  std::set<std::string> names;
  for (std::string word; words >> word;) names.insert(weft::detail::codegen::exported_name(word, target));
  return names;
}

/// A kernel of each name.
inline std::string awkward_source(weft::dialect target) {
  const bool is_cuda = target == weft::dialect::cuda;
  std::string text;
  for (const std::string& name : awkward_names(target))
    text += weft::detail::concat(is_cuda                           ? "extern \"C\" __global__"
                                 : target == weft::dialect::opencl ? "kernel"
                                                                   : "",
                                 " void ", name, "(int weft_x) {}\n");
  return text;
}
}  // namespace tests
