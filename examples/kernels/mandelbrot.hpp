#pragma once

#include <weft/weft.hpp>

namespace example {
/// A device function: how many steps the orbit of `re + im i` stays within a radius of 2, up to `limit`.
constexpr auto escape_time(weft::thread t, auto re, auto im, auto limit) {
  auto x = t.var(0.0f), y = t.var(0.0f);
  auto steps = t.var(0);
  t.while_([&] { return steps < limit && x * x + y * y <= 4.0f; },
           [&] {
             auto next = x * x - y * y + re;
             y = 2.0f * x * y + im;
             x = next;
             steps += 1;
           });
  return steps;
}

/// Pixels are `pitch` apart, and the first is at `left + top i`.
inline constexpr auto mandelbrot = weft::kernel<"mandelbrot">(
    [](weft::thread t, weft::out<int, 2> steps, weft::arg<float> left, weft::arg<float> top, weft::arg<float> pitch,
       weft::arg<int> limit) {
      auto column = t.global_id.x, row = t.global_id.y;
      steps(row, column) = escape_time(t, left + column * pitch, top + row * pitch, limit);
    },
    weft::fast_math);
}  // namespace example
