// A user's vector code, for HWY_TARGET.
HWY_BEFORE_NAMESPACE();
namespace user::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Adds the numbers below `count`, a multiple of the number of lanes.
inline int triangle(int count) {
  const hn::ScalableTag<std::int32_t> tag;
  auto total = hn::Zero(tag);
  for (int i = 0; i < count; i += static_cast<int>(hn::Lanes(tag))) total = hn::Add(total, hn::Iota(tag, i));
  return hn::GetLane(hn::SumOfLanes(tag, total));
}

inline std::int64_t target() { return HWY_TARGET; }
}  // namespace user::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
