// A user's own Highway code, compiled for each target by hwy/foreach_target.h, in the same file as weft.
#include <doctest/doctest.h>

#include <cstdint>

#if WEFT_FIRST
#include <weft/weft.hpp>
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "highway_dynamic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if !WEFT_FIRST
#include <weft/weft.hpp>
#endif

#include "highway_kernel.inl"

#if HWY_ONCE
namespace user {
HWY_EXPORT(triangle);
HWY_EXPORT(target);

TEST_CASE("Highway's dynamic dispatch works beside weft") {
  CHECK(weft::iota(1024).sum() == 523'776);
  const auto targets = hwy::SupportedAndGeneratedTargets();
  CHECK(targets.size() > 1);
  for (const std::int64_t each : targets) {
    hwy::SetSupportedTargetsForTest(each);
    CHECK(HWY_DYNAMIC_DISPATCH(target)() == each);
    CHECK(HWY_DYNAMIC_DISPATCH(triangle)(1024) == 523'776);
  }
}
}  // namespace user
#endif
