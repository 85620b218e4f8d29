// The work of the kernels in examples/kernels. `size` is what is timed on the CPU and on OpenCL, `gpu_size` on CUDA,
// and `awkward_size` is checked as well: it is a multiple of no vector and of no group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "workloads.hpp"

namespace bench {
/// Its size is the number of elements.
struct vector_add {
  static constexpr const char* name = "vector_add";
  static constexpr std::size_t in_cache_size = 21'840, size = 20'000'000, gpu_size = 80'000'000, awkward_size = 70'001;
  using result = nothing;

  std::span<const float> a, b;
  std::span<float> sum;
};

/// Counts each value among `size` bytes.
struct histogram {
  static constexpr const char* name = "histogram";
  static constexpr std::size_t size = 1 << 22, gpu_size = 1 << 28, awkward_size = 70'001;
  static constexpr std::size_t bin_count = 256;
  using result = nothing;

  std::span<const std::uint8_t> bytes;
  std::span<std::uint32_t> bins;
};

/// Square matrices of `size` rows.
struct matrix_multiply {
  static constexpr const char* name = "matrix_multiply";
  static constexpr std::size_t size = 256, gpu_size = 2048, awkward_size = 67;
  using result = nothing;

  int side;
  std::span<const float> a, b;
  std::span<float> product;
};

/// One step of `size` bodies, each pulled by all.
struct n_body {
  static constexpr const char* name = "n_body";
  static constexpr std::size_t size = 2048, gpu_size = 1 << 16, awkward_size = 301;
  static constexpr float softening = 0.01f, step = 0.01f;
  struct body {
    float position[3], mass, velocity[3];
  };
  using result = nothing;

  std::span<const body> before;
  std::span<body> after;
};

/// A square of `size` pixels a side around the whole set.
struct mandelbrot {
  static constexpr const char* name = "mandelbrot";
  static constexpr std::size_t size = 512, gpu_size = 4096, awkward_size = 131;
  static constexpr float left = -2, top = -1.25f, width = 2.5f;
  static constexpr int limit = 256;
  using result = nothing;

  int side;
  float pitch;
  std::span<int> steps;
};

/// A square of `size` pixels a side, under 5 by 5 weights. Those at the border repeat.
struct blur {
  static constexpr const char* name = "blur";
  static constexpr std::size_t size = 1024, gpu_size = 8192, awkward_size = 131;
  static constexpr int radius = 2;
  static constexpr float weights[] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
  using result = nothing;

  int side;
  std::span<const float> image;
  std::span<float> blurred;
};
}  // namespace bench
