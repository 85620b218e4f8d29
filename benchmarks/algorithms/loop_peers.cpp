#include "algorithms/loop_peers.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace bench::peers {
namespace {
/// The interior has a loop with no tests, which vectorises.
void convolve(const float* __restrict image, const float* __restrict filter, float* __restrict result,
              std::ptrdiff_t side, auto size) {
  const std::ptrdiff_t taps = size, half = taps / 2;
  const auto pixel = [&](std::ptrdiff_t y, std::ptrdiff_t x, bool tests) {
    float sum = 0;
    for (std::ptrdiff_t i = 0; i < size; ++i)
      for (std::ptrdiff_t j = 0; j < size; ++j)
        if (const std::ptrdiff_t row = y + half - i, column = x + half - j;
            !tests || (row >= 0 && row < side && column >= 0 && column < side))
          sum += filter[i * size + j] * image[row * side + column];
    result[y * side + x] = sum;
  };
  for (std::ptrdiff_t y = 0; y < side; ++y) {
    const std::ptrdiff_t first = y < half || y >= side - half ? side : half, last = std::max(first, side - half);
    for (std::ptrdiff_t x = 0; x < first; ++x) pixel(y, x, true);
    for (std::ptrdiff_t x = first; x < last; ++x) pixel(y, x, false);
    for (std::ptrdiff_t x = last; x < side; ++x) pixel(y, x, true);
  }
}

template <class T>
void philox(std::span<T> output, std::uint64_t seed, auto convert) {
  using word = std::uint32_t;
  for (std::size_t block = 0; block < output.size() / 4; ++block) {
    word a = word(block), b = word(block >> 32), c = 0, d = 0, low = word(seed), high = word(seed >> 32);
    for (int round = 0; round < 10; ++round, low += 0x9E3779B9, high += 0xBB67AE85) {
      const std::uint64_t p = std::uint64_t{0xD2511F53} * a, q = std::uint64_t{0xCD9E8D57} * c;
      a = word(q >> 32) ^ b ^ low, b = word(q), c = word(p >> 32) ^ d ^ high, d = word(p);
    }
    T* const to = &output[4 * block];
    to[0] = convert(a), to[1] = convert(b), to[2] = convert(c), to[3] = convert(d);
  }
}
}  // namespace

[[gnu::flatten]] void convolve_5_by_5(const float* image, const float* filter, float* result, int side) {
  convolve(image, filter, result, side, std::integral_constant<std::ptrdiff_t, 5>{});
}

[[gnu::flatten]] void convolve_any(const float* image, const float* filter, float* result, int side, int taps) {
  convolve(image, filter, result, side, std::ptrdiff_t{taps});
}

void random_bits(std::span<std::uint32_t> words, std::uint64_t seed) {
  philox(words, seed, [](std::uint32_t word) { return word; });
}

void random_uniform(std::span<float> numbers, std::uint64_t seed) {
  philox(numbers, seed, [](std::uint32_t word) { return (float(int(word >> 9)) + 0.5F) * 0x1p-23F; });
}

void random_normal(std::span<float> numbers, std::uint64_t seed) {
  random_uniform(numbers, seed);
  constexpr float pi = std::numbers::pi_v<float>;
  for (std::size_t half = numbers.size() / 2, i = 0; i < half; ++i) {
    const float radius = std::sqrt(-2 * std::log(numbers[i])), angle = 2 * pi * numbers[half + i];
    // GCC would merge a sine with the cosine, into a call that does not vectorise.
    numbers[i] = radius * std::cos(angle), numbers[half + i] = radius * std::cos(angle - pi / 2);
  }
}

void gather(const float* values, std::span<const int> indices, float* __restrict output) {
  for (const int index : indices) *output++ = values[index];
}

void scatter(const float* values, std::span<const int> indices, float* __restrict output) {
  for (const int index : indices) output[index] = *values++;
}

void histogram(std::span<const int> values, std::span<std::uint32_t> counts) {
  std::ranges::fill(counts, 0);
  for (const int value : values) ++counts[std::size_t(value)];
}

void sparse_product(const float* values, const int* indices, const int* offsets, const float* x, std::span<float> y) {
  for (std::size_t row = 0; row < y.size(); ++row) {
    float sum = 0;
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) sum += values[k] * x[indices[k]];
    y[row] = sum;
  }
}
}  // namespace bench::peers
