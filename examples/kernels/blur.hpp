#pragma once

#include <weft/weft.hpp>

namespace example {
inline constexpr int blur_radius = 2;
inline constexpr float blur_weights[] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

/// A binomial blur of 5 by 5 pixels, which repeats those at the border. The plain loops unroll.
inline constexpr auto blur = weft::kernel<"blur">(
    [](weft::thread t, weft::in<float, 2> image, weft::out<float, 2> blurred) {
      auto column = t.global_id.x, row = t.global_id.y;
      auto sum = t.var(0.0f);
      for (int down = -blur_radius; down <= blur_radius; ++down)
        for (int across = -blur_radius; across <= blur_radius; ++across) {
          auto y = weft::clamp(row + down, 0, image.rows() - 1);
          auto x = weft::clamp(column + across, 0, image.columns() - 1);
          sum += image(y, x) * (blur_weights[down + blur_radius] * blur_weights[across + blur_radius]);
        }
      blurred(row, column) = sum;
    },
    weft::fast_math);
}  // namespace example
