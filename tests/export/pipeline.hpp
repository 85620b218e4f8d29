// The pipeline that the tests export.
#pragma once

#include <weft/weft.hpp>

#include <span>

namespace samples {
inline auto logarithms(std::span<const float> numbers) {
  return weft::from(numbers).where([](auto x) { return x > 0.0F; }).select([](auto x) { return weft::log(x); });
}

/// Its source depends on no data.
inline auto logarithms_plan() { return logarithms({}).plan(weft::into(std::span<float>())); }
}  // namespace samples
