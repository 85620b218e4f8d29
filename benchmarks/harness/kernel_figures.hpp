// The ratios of the example kernels, for the tables and the targets.
#pragma once

#include <array>

#include "harness/results.hpp"
#include "kernel_workloads.hpp"

namespace bench {
struct compared_kernel {
  const char* name;
  const char* title;
};

inline constexpr std::array<compared_kernel, 6> compared_kernels{{{vector_add::name, "vector add"},
                                                                  {histogram::name, "histogram"},
                                                                  {matrix_multiply::name, "tiled matrix multiply"},
                                                                  {n_body::name, "n-body"},
                                                                  {mandelbrot::name, "Mandelbrot"},
                                                                  {blur::name, "blur"}}};

inline double kernel_seconds(const results& measured, const char* place, const char* kernel, const char* library) {
  return measured.seconds(path("kernels", place, kernel, library));
}

/// The speed of `ours` relative to that of `peer`.
inline double kernel_lead(const results& measured, const char* place, const char* kernel, const char* peer,
                          const char* ours = "weft") {
  return kernel_seconds(measured, place, kernel, peer) / kernel_seconds(measured, place, kernel, ours);
}

/// Of weft's CPU loops over the hand-written kernel on OpenCL, each with all threads.
inline double lead_over_opencl(const results& measured, const char* kernel) {
  return kernel_seconds(measured, "opencl", kernel, "by_hand") / kernel_seconds(measured, "threads", kernel, "weft");
}
}  // namespace bench
