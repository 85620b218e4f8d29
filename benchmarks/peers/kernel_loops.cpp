// The example kernels' work as plain loops, left to the compiler's vectoriser.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "contender.hpp"

namespace bench {
namespace {
nothing add(const vector_add& work) {
#pragma omp simd
  for (std::size_t i = 0; i < work.sum.size(); ++i) work.sum[i] = work.a[i] + work.b[i];
  return {};
}

nothing count(const histogram& work) {
  std::array<std::uint32_t, histogram::bin_count> bins{};
  for (const std::uint8_t byte : work.bytes) ++bins[byte];
  std::ranges::copy(bins, work.bins.begin());
  return {};
}

nothing multiply(const matrix_multiply& work) {
  const auto side = static_cast<std::size_t>(work.side);
  std::ranges::fill(work.product, 0.0f);
  for (std::size_t row = 0; row < side; ++row)
    for (std::size_t k = 0; k < side; ++k) {
      const float factor = work.a[row * side + k];
#pragma omp simd
      for (std::size_t column = 0; column < side; ++column)
        work.product[row * side + column] += factor * work.b[k * side + column];
    }
  return {};
}

nothing advance(const n_body& work) {
  std::ranges::transform(work.before, work.after.begin(), [&](n_body::body self) {
    float pulls[3] = {};
    for (const n_body::body& other : work.before) {
      float apart[3];
      for (int d = 0; d < 3; ++d) apart[d] = other.position[d] - self.position[d];
      const float inverse =
          1 / std::sqrt(apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] + n_body::softening);
      for (int d = 0; d < 3; ++d) pulls[d] += apart[d] * (other.mass * inverse * inverse * inverse);
    }
    for (int d = 0; d < 3; ++d) self.position[d] += (self.velocity[d] += pulls[d] * n_body::step) * n_body::step;
    return self;
  });
  return {};
}

nothing draw(const mandelbrot& work) {
  int* next = work.steps.data();
  for (int row = 0; row < work.side; ++row)
    for (int column = 0; column < work.side; ++column) {
      const float re = mandelbrot::left + static_cast<float>(column) * work.pitch;
      const float im = mandelbrot::top + static_cast<float>(row) * work.pitch;
      int steps = 0;
      for (float x = 0, y = 0; steps < mandelbrot::limit && x * x + y * y <= 4; ++steps)
        y = 2 * std::exchange(x, x * x - y * y + re) * y + im;
      *next++ = steps;
    }
  return {};
}

/// The columns near a border are done apart, so that the others need no clamp.
nothing smooth(const blur& work) {
  constexpr int radius = blur::radius, taps = 2 * radius + 1;
  const int side = work.side;
  for (int row = 0; row < side; ++row) {
    const float* rows[taps];
    for (int y = 0; y < taps; ++y) rows[y] = work.image.data() + std::clamp(row + y - radius, 0, side - 1) * side;
    float* const out = work.blurred.data() + row * side;
    const auto pixel = [&](int column, auto limited) {
      float sum = 0;
#pragma GCC unroll 25
      for (int k = 0; k < taps * taps; ++k)
        sum +=
            rows[k / taps][limited(column + k % taps - radius)] * (blur::weights[k / taps] * blur::weights[k % taps]);
      out[column] = sum;
    };
    const auto clamped = [&](int column) { return std::clamp(column, 0, side - 1); };
#pragma omp simd
    for (int column = radius; column < side - radius; ++column) pixel(column, [](int same) { return same; });
    for (int k = 0; k < std::min(radius, side); ++k) pixel(k, clamped), pixel(side - 1 - k, clamped);
  }
  return {};
}

const entry<vector_add> sums{"loop", add};
const entry<histogram> counts{"loop", count};
const entry<matrix_multiply> products{"loop", multiply};
const entry<n_body> steps{"loop", advance};
const entry<mandelbrot> images{"loop", draw};
const entry<blur> blurs{"loop", smooth};
}  // namespace
}  // namespace bench
