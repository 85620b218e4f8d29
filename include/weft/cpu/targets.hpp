// Compiles the vector code in simd/ once for each instruction set.
//
// This does the job of hwy/foreach_target.h, which can serve only one client in a file, and that client may be the
// user. Highway's operations are included under private names, and its macros are left as they were found. Its
// per-target include guards flip on each pass, so the number of passes must be even: the last is an empty one for that
// purpose.
#pragma once

#include <weft/core/cpu_settings.hpp>
#include <weft/cpu/box.hpp>
#include <weft/cpu/kernel_shape.hpp>
#include <weft/cpu/line_sums.hpp>
#include <weft/cpu/product_block.hpp>
#include <weft/cpu/sweep.hpp>
#include <weft/cpu/turning.hpp>
#include <weft/ir/frozen.hpp>
#include <weft/ir/math/routines.hpp>

#include <hwy/base.h>
#include <hwy/cache_control.h>

#include <cmath>
#include <tuple>
#include <type_traits>

namespace weft::detail::cpu {
template <opcode Op, scalar Type, bool Fast>
struct routine_maker {
  static constexpr ir::table make() { return ir::routine(Op, Type, Fast ? ir::precision::fast : ir::precision::exact); }
};

template <opcode Op, scalar Type, bool Fast>
using routine_code = compiled<ir::frozen<routine_maker<Op, Type, Fast>>, Fast, true>;
}  // namespace weft::detail::cpu

#pragma push_macro("HWY_TARGET")
#pragma push_macro("HWY_HIGHWAY_INCLUDED")
#undef HWY_HIGHWAY_INCLUDED
#define HWY_HIGHWAY_INCLUDED  // leaves the dispatch macros of highway.h for the user to include
#if defined(HWY_HIGHWAY_PER_TARGET) != defined(HWY_TARGET_TOGGLE)
#define WEFT_HIGHWAY_WAS_INCLUDED
#include <weft/cpu/simd/toggle.inl>
#endif

#define N_SSE4 WEFT_JOIN(weft, sse4, WEFT_BUILD)
#define N_AVX2 WEFT_JOIN(weft, avx2, WEFT_BUILD)
#define N_AVX3 WEFT_JOIN(weft, avx3, WEFT_BUILD)
#define N_NEON WEFT_JOIN(weft, neon, WEFT_BUILD)
#define N_SCALAR WEFT_JOIN(weft, scalar, WEFT_BUILD)

// clang-format off
#undef HWY_TARGET
#define WEFT_TARGET baseline
#if WEFT_X86
#define HWY_TARGET HWY_SSE4
#include <weft/cpu/simd/all.inl>
#else
// NEON needs no target attribute, and with one GCC cannot inline a vector's constructor into an implicit one.
#pragma push_macro("HWY_HAVE_RUNTIME_DISPATCH")
#undef HWY_HAVE_RUNTIME_DISPATCH
#define HWY_HAVE_RUNTIME_DISPATCH 0
#define HWY_TARGET HWY_NEON
#include <weft/cpu/simd/all.inl>
#pragma pop_macro("HWY_HAVE_RUNTIME_DISPATCH")
#endif

#if WEFT_AVX_TARGETS
#define HWY_TARGET HWY_AVX2
#define WEFT_TARGET avx2
#include <weft/cpu/simd/all.inl>

#define HWY_TARGET HWY_AVX3
#define WEFT_TARGET avx512
#include <weft/cpu/simd/all.inl>
#endif

#define HWY_TARGET HWY_SCALAR
#include <hwy/highway.h>
// clang-format on

#undef N_SSE4
#undef N_AVX2
#undef N_AVX3
#undef N_NEON
#undef N_SCALAR
#pragma pop_macro("HWY_HIGHWAY_INCLUDED")
#pragma pop_macro("HWY_TARGET")

#ifdef WEFT_HIGHWAY_WAS_INCLUDED
#undef WEFT_HIGHWAY_WAS_INCLUDED
// Brings back HWY_NAMESPACE and its like for the user's target.
#ifdef HWY_SET_MACROS_PER_TARGET
#undef HWY_SET_MACROS_PER_TARGET
#else
#define HWY_SET_MACROS_PER_TARGET
#endif
#include <hwy/ops/set_macros-inl.h>
#else
#include <weft/cpu/simd/toggle.inl>
#endif
