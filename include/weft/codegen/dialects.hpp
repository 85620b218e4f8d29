// How each language spells what core/operation.hpp leaves open.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/error.hpp>
#include <weft/ir/table.hpp>

#include <string_view>

namespace weft::detail::codegen {
/// In a spelling, $0 to $2 are the operands, $T is the type ($V as the start of a vector's name), and $N is the
/// immediate
/// ($X in hexadecimal, and $D as the name of a dimension).
struct language {
  dialect which;
  std::string_view types[11];  ///< by `scalar`
  std::string_view long_suffix;
  std::string_view prelude;
  std::string_view exact_pragma, fast_pragma, double_pragma;
  std::string_view wide_atomics_pragma;
  std::string_view group_size;  ///< before a kernel whose groups have $N threads
  std::string_view kernel;
  std::string_view function, rare_function, exported_function;
  std::string_view global, shared, constant;  ///< each qualifies a pointer to that memory
  std::string_view table;
  std::string_view aligned;  ///< to $N bytes, after `struct`
  std::string_view wide;     ///< the type of $N lanes
  std::string_view (*spell)(const ir::instruction& each);
  std::string_view cast = "($T)$0";
  std::string_view double_suffix = {};
  /// It has addresses in place of pointers, no implicit narrowing, and float arithmetic that is loose unless `precise`.
  bool is_shader = false;

  [[nodiscard]] constexpr std::string_view name_of(scalar type) const { return types[static_cast<unsigned>(type)]; }
};

constexpr std::string_view spell_cuda(const ir::instruction& each) {
  const bool narrow = size_of(each.type) == 4;
  switch (each.op) {
    case opcode::reinterpret:
      if (is_float(each.type)) return narrow ? "__uint_as_float($0)" : "__longlong_as_double($0)";
      return narrow ? "($T)__float_as_uint($0)" : "($T)__double_as_longlong($0)";
    case opcode::multiply_high: return narrow ? "__umulhi($0, $1)" : "__umul64hi($0, $1)";
    case opcode::popcount: return narrow ? "($T)__popc($0)" : "($T)__popcll($0)";
    case opcode::exp: return narrow ? "__expf($0)" : "";
    case opcode::log: return narrow ? "__logf($0)" : "";
    case opcode::thread_index: return "($T)threadIdx.$D";
    case opcode::group_index: return "($T)blockIdx.$D";
    case opcode::group_size: return "($T)blockDim.$D";
    case opcode::global_index: return "($T)(blockIdx.$D * blockDim.$D + threadIdx.$D)";
    case opcode::sub_group_barrier: return "__syncwarp()";
    case opcode::ballot: return "__ballot_sync(0xffffffffu, $0)";
    case opcode::clock: return "($T)clock64()";
    case opcode::sleep: return "__nanosleep($0)";
    case opcode::fence:
      return each.immediate == 0   ? "__threadfence_block()"
             : each.immediate == 1 ? "__threadfence()"
                                   : "__threadfence_system()";
    case opcode::shared: return "__shared__ $T";
    case opcode::load_wide: return "*(const wide<$T, $N>*)($0 + $1)";
    case opcode::write_wide: return "*(wide<$T, $N>*)($0 + $1) = $2";
    case opcode::lane: return "$0.at[$N]";
    case opcode::set_lane: return "$0.at[$N] = $1";
    case opcode::shuffle: return "__shfl_sync(0xffffffffu, $0, $1)";
    case opcode::barrier: return "__syncthreads()";
    default: return "";
  }
}

constexpr std::string_view spell_opencl(const ir::instruction& each) {
  switch (each.op) {
    case opcode::reinterpret: return "as_$T($0)";
    case opcode::multiply_high: return "mul_hi($0, $1)";
    case opcode::popcount: return "popcount($0)";
    case opcode::thread_index: return "($T)get_local_id($N)";
    case opcode::group_index: return "($T)get_group_id($N)";
    case opcode::group_size: return "($T)get_local_size($N)";
    case opcode::global_index: return "($T)get_global_id($N)";
    case opcode::sleep: return "(void)$0";
    case opcode::fence:
      return each.immediate == 0 ? "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)" : "weft_fence()";
    case opcode::shared: return "local $T";
    case opcode::load_wide: return "*(global const $T$N*)($0 + $1)";
    case opcode::write_wide: return "*(global $T$N*)($0 + $1) = $2";
    case opcode::lane: return "$0.s$X";
    case opcode::set_lane: return "$0.s$X = $1";
    case opcode::barrier:
      return each.immediate == 0 ? "barrier(CLK_LOCAL_MEM_FENCE)"
                                 : "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
    default: return "";
  }
}

/// Of the platform's math functions only those are used that are defined on the whole domain.
constexpr std::string_view spell_vulkan(const ir::instruction& each) {
  const bool narrow = size_of(each.type) == 4, is_logical = each.type == scalar::boolean;
  switch (each.op) {
    case opcode::reinterpret:
      if (is_float(each.type)) return narrow ? "uintBitsToFloat($0)" : "uint64BitsToDouble($0)";
      if (is_signed(each.type)) return narrow ? "floatBitsToInt($0)" : "doubleBitsToInt64($0)";
      return narrow ? "floatBitsToUint($0)" : "doubleBitsToUint64($0)";
    case opcode::absolute: return "abs($0)";
    case opcode::nearest: return "roundEven($0)";
    case opcode::multiply_high: return "$T(uint64_t($0) * uint64_t($1) >> 32)";
    case opcode::popcount: return "$T(bitCount($0))";
    case opcode::bit_and: return is_logical ? "$0 && $1" : "";
    case opcode::bit_or: return is_logical ? "$0 || $1" : "";
    case opcode::bit_xor: return is_logical ? "$0 ^^ $1" : "";
    case opcode::exp: return narrow ? "exp($0)" : "";
    case opcode::thread_index: return "$T(gl_LocalInvocationID.$D)";
    case opcode::group_index: return "$T(gl_WorkGroupID.$D)";
    case opcode::group_size: return "$T(gl_WorkGroupSize.$D)";
    case opcode::global_index: return "$T(gl_GlobalInvocationID.$D)";
    case opcode::clock: return "$T(clockARB())";
    case opcode::sleep: return "$0";
    case opcode::fence: return each.immediate == 0 ? "groupMemoryBarrier()" : "memoryBarrier()";
    case opcode::shared: return "shared $T";
    case opcode::lane: return "$0.$D";
    case opcode::set_lane: return "$0.$D = $1";
    case opcode::barrier: return each.immediate == 0 ? "barrier()" : "groupMemoryBarrier(), barrier()";
    default: return "";
  }
}

/// A routine that has no spelling here is weft's own, even with `fast_math`.
constexpr std::string_view spell_metal(const ir::instruction& each) {
  switch (each.op) {
    case opcode::reinterpret: return "as_type<$T>($0)";
    case opcode::multiply_high: return "mulhi($0, $1)";
    case opcode::popcount: return "popcount($0)";
    case opcode::sqrt: return "precise::sqrt($0)";
    case opcode::exp: return "precise::exp($0)";
    case opcode::log: return "precise::log($0)";
    case opcode::sin: return "precise::sin($0)";
    case opcode::cos: return "precise::cos($0)";
    case opcode::rsqrt: return "precise::rsqrt($0)";
    case opcode::thread_index: return "($T)thread_in_group.$D";
    case opcode::group_index: return "($T)group_in_grid.$D";
    case opcode::group_size: return "($T)threads_in_group.$D";
    case opcode::global_index: return "($T)thread_in_grid.$D";
    case opcode::sleep: return "(void)$0";
    case opcode::fence:
      return each.immediate == 0 ? "atomic_thread_fence(mem_flags::mem_threadgroup | mem_flags::mem_device, "
                                   "memory_order_seq_cst, thread_scope_threadgroup)"
                                 : "atomic_thread_fence(mem_flags::mem_threadgroup | mem_flags::mem_device, "
                                   "memory_order_seq_cst, thread_scope_device)";
    case opcode::shared: return "threadgroup $T";
    case opcode::load_wide: return "*(device const $T$N*)($0 + $1)";
    case opcode::write_wide: return "*(device $T$N*)($0 + $1) = $2";
    case opcode::lane: return "$0.$D";
    case opcode::set_lane: return "$0.$D = $1";
    case opcode::barrier:
      return each.immediate == 0 ? "threadgroup_barrier(mem_flags::mem_threadgroup)"
                                 : "threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device)";
    default: return "";
  }
}

/// OpenCL 1.2 has one fence, and NVIDIA's driver makes that a fence for the group alone.
inline constexpr std::string_view opencl_fence = R"(static void weft_fence(void) {
#ifdef __NV_CL_C_VERSION
  __asm__ volatile("membar.gl;" ::: "memory");
#else
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}
)";

inline constexpr language cuda_language{
    .which = dialect::cuda,
    .types = {"bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long long",
              "unsigned long long", "float", "double"},
    .long_suffix = "LL",
    .prelude = "template <class T, int N>\nstruct alignas(sizeof(T) * N) wide {\n  T at[N];\n};\n",
    .exact_pragma = "// Compile with --fmad=false, and without --use_fast_math.\n",
    .fast_pragma = "",
    .double_pragma = "",
    .wide_atomics_pragma = "",
    .group_size = "__launch_bounds__($N)",
    .kernel = "extern \"C\" __global__ void",
    .function = "__device__ __forceinline__",
    .rare_function = "static __device__ __noinline__",
    .exported_function = "extern \"C\" __device__",
    .global = "",
    .shared = "",
    .constant = "const ",
    .table = "static __device__ const",
    .aligned = "alignas($N)",
    .wide = "wide<$T, $N>",
    .spell = spell_cuda};

inline constexpr language opencl_language{
    .which = dialect::opencl,
    .types = {"bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"},
    .long_suffix = "L",
    .prelude = "",
    .exact_pragma = "// Compile with -cl-fp32-correctly-rounded-divide-sqrt.\n#pragma OPENCL FP_CONTRACT OFF\n",
    .fast_pragma = "#pragma OPENCL FP_CONTRACT ON\n",
    .double_pragma = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
    .wide_atomics_pragma =
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n",
    .group_size = "__attribute__((reqd_work_group_size($N, 1, 1)))",
    .kernel = "kernel void",
    .function = "static",
    .rare_function = "static __attribute__((noinline))",
    .exported_function = "extern",
    .global = "global ",
    .shared = "local ",
    .constant = "constant ",
    .table = "constant",
    .aligned = "__attribute__((aligned($N)))",
    .wide = "$T$N",
    .spell = spell_opencl};

inline constexpr language vulkan_language{.which = dialect::vulkan,
                                          .types = {"bool", "int8_t", "uint8_t", "int16_t", "uint16_t", "int", "uint",
                                                    "int64_t", "uint64_t", "float", "double"},
                                          .long_suffix = "l",
                                          .prelude = "",
                                          .exact_pragma = "",
                                          .fast_pragma = "",
                                          .double_pragma = "",
                                          .wide_atomics_pragma = "#extension GL_EXT_shader_atomic_int64 : require\n",
                                          .group_size = "",
                                          .kernel = "void",
                                          .function = "",
                                          .rare_function = "",
                                          .exported_function = "",
                                          .global = "",
                                          .shared = "",
                                          .constant = "",
                                          .table = "const",
                                          .aligned = "",
                                          .wide = "$Vvec$N",
                                          .spell = spell_vulkan,
                                          .cast = "$T($0)",
                                          .double_suffix = "lf",
                                          .is_shader = true};

/// Metal's own fast math would also reorder sums, and assume that there is no NaN.
inline constexpr language metal_language{
    .which = dialect::metal,
    .types = {"bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"},
    .long_suffix = "L",
    .prelude = "",
    .exact_pragma =
        "// Compile with -fno-fast-math.\n#include <metal_stdlib>\nusing namespace metal;\n"
        "#pragma METAL fp math_mode(safe)\n#pragma METAL fp contract(off)\n",
    .fast_pragma =
        "// Compile with -fno-fast-math.\n#include <metal_stdlib>\nusing namespace metal;\n"
        "#pragma METAL fp math_mode(safe)\n#pragma METAL fp contract(on)\n",
    .double_pragma = "",
    .wide_atomics_pragma = "",
    .group_size = "",
    .kernel = "kernel void",
    .function = "static",
    .rare_function = "static __attribute__((noinline))",
    .exported_function = "",
    .global = "device ",
    .shared = "threadgroup ",
    .constant = "constant ",
    .table = "constant",
    .aligned = "alignas($N)",
    .wide = "$T$N",
    .spell = spell_metal};

constexpr const language& language_of(dialect which) {
  if (which == dialect::metal) return metal_language;
  return which == dialect::cuda ? cuda_language : which == dialect::opencl ? opencl_language : vulkan_language;
}
}  // namespace weft::detail::codegen
