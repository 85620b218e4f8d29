#include <weft/weft.hpp>

#include "flags.hpp"

float flags::ENTRY(std::span<const float> a, std::span<const float> b, std::span<float> out) {
  weft::from(a, b).select(formula{}).into(out);
  return weft::from(a).sum();
}
