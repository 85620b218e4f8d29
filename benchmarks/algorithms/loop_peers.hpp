// Plain loops, for the compiler to do its best with.
#pragma once

#include <cstdint>
#include <span>

namespace bench::peers {
/// Of a square image, with zeros outside it. The first knows the filter's size when it is compiled.
void convolve_5_by_5(const float* image, const float* filter, float* result, int side);
void convolve_any(const float* image, const float* filter, float* result, int side, int taps);

/// Philox4x32-10, a block at a time. The lengths are multiples of 4. `normal` is Box and Muller's.
void random_bits(std::span<std::uint32_t> words, std::uint64_t seed);
void random_uniform(std::span<float> numbers, std::uint64_t seed);
void random_normal(std::span<float> numbers, std::uint64_t seed);

void gather(const float* values, std::span<const int> indices, float* output);
void scatter(const float* values, std::span<const int> indices, float* output);
void histogram(std::span<const int> values, std::span<std::uint32_t> counts);
void sparse_product(const float* values, const int* indices, const int* offsets, const float* x, std::span<float> y);
}  // namespace bench::peers
