// A user's own Highway code, for the one target that the flags allow, in the same file as weft.
#if WEFT_FIRST
#include <weft/weft.hpp>
#endif

#include <hwy/highway.h>

#if !WEFT_FIRST
#include <weft/weft.hpp>
#endif

#include <doctest/doctest.h>

#include <cstdint>

#include "highway_kernel.inl"

namespace user {
TEST_CASE("Highway's static dispatch works beside weft") {
  CHECK(HWY_STATIC_DISPATCH(triangle)(1024) == 523'776);
  CHECK(HWY_STATIC_DISPATCH(target)() == HWY_STATIC_TARGET);
  CHECK(weft::iota(1024).sum() == 523'776);
}
}  // namespace user
