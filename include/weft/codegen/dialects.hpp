// How each language spells what core/operation.hpp leaves open.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/ir/table.hpp>

#include <string_view>

namespace weft::detail::codegen {
/// In a spelling, $0 to $2 are the operands, $T is the type, and $N is the immediate ($X in hexadecimal).
struct language {
  std::string_view types[11];  ///< by `scalar`
  std::string_view long_suffix;
  std::string_view prelude;
  std::string_view exact_pragma, fast_pragma, double_pragma;
  std::string_view kernel;  ///< $N is the group's size
  std::string_view function, rare_function;
  std::string_view global;  ///< qualifies a pointer to the device's memory
  std::string_view wide;    ///< the type of $N lanes
  std::string_view (*spell)(const ir::instruction& each);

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
    case opcode::thread_index: return "threadIdx.x";
    case opcode::group_index: return "blockIdx.x";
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
    case opcode::thread_index: return "(uint)get_local_id(0)";
    case opcode::group_index: return "(uint)get_group_id(0)";
    case opcode::shared: return "local $T";
    case opcode::load_wide: return "*(global const $T$N*)($0 + $1)";
    case opcode::write_wide: return "*(global $T$N*)($0 + $1) = $2";
    case opcode::lane: return "$0.s$X";
    case opcode::set_lane: return "$0.s$X = $1";
    case opcode::barrier: return "barrier(CLK_LOCAL_MEM_FENCE)";
    default: return "";
  }
}

inline constexpr language cuda_language{
    .types = {"bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long long",
              "unsigned long long", "float", "double"},
    .long_suffix = "LL",
    .prelude = "template <class T, int N>\nstruct alignas(sizeof(T) * N) wide {\n  T at[N];\n};\n",
    .exact_pragma = "// Compile with --fmad=false.\n",
    .fast_pragma = "",
    .double_pragma = "",
    .kernel = "extern \"C\" __global__ void __launch_bounds__($N)",
    .function = "__device__ __forceinline__",
    .rare_function = "__device__ __noinline__",
    .global = "",
    .wide = "wide<$T, $N>",
    .spell = spell_cuda};

inline constexpr language opencl_language{
    .types = {"bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"},
    .long_suffix = "L",
    .prelude = "",
    .exact_pragma = "// Compile with -cl-fp32-correctly-rounded-divide-sqrt.\n#pragma OPENCL FP_CONTRACT OFF\n",
    .fast_pragma = "#pragma OPENCL FP_CONTRACT ON\n",
    .double_pragma = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
    .kernel = "__attribute__((reqd_work_group_size($N, 1, 1)))\nkernel void",
    .function = "static",
    .rare_function = "static __attribute__((noinline))",
    .global = "global ",
    .wide = "$T$N",
    .spell = spell_opencl};

constexpr const language& language_of(dialect which) {
  return which == dialect::cuda ? cuda_language : opencl_language;
}
}  // namespace weft::detail::codegen
