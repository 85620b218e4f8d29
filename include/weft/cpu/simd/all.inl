// One pass of targets.hpp: the vector code for HWY_TARGET, in the namespace WEFT_TARGET. It uses no lambda and no
// standard algorithm, since those would not be compiled for the target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::inline WEFT_BUILD::WEFT_TARGET {
namespace hn = hwy::HWY_NAMESPACE;

// clang-format off
#include <weft/cpu/simd/pack.inl>
#include <weft/cpu/simd/gaps.inl>
#include <weft/cpu/simd/convert.inl>
#include <weft/cpu/simd/primitives.inl>
#include <weft/cpu/simd/prefetch.inl>
#include <weft/cpu/simd/memory.inl>
#include <weft/cpu/simd/philox.inl>
#include <weft/cpu/simd/compress.inl>
#include <weft/cpu/simd/evaluate.inl>
#include <weft/cpu/simd/accumulators.inl>
#include <weft/cpu/simd/iterate.inl>
#include <weft/cpu/simd/sweep.inl>
#include <weft/cpu/simd/scan.inl>
#include <weft/cpu/simd/places.inl>
#include <weft/cpu/simd/statements.inl>
#include <weft/cpu/simd/phases.inl>
#include <weft/cpu/simd/interior.inl>
#include <weft/cpu/simd/transpose.inl>
#include <weft/cpu/simd/product.inl>
#include <weft/cpu/simd/line_sums.inl>
#include <weft/cpu/simd/convolve.inl>
// clang-format on
}  // namespace weft::detail::cpu::inline WEFT_BUILD::WEFT_TARGET
HWY_AFTER_NAMESPACE();

#undef HWY_TARGET
#undef WEFT_TARGET
#include <weft/cpu/simd/toggle.inl>
