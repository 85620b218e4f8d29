#include <array>

#include "harness/problem.hpp"
#include "harness/samples.hpp"

namespace bench {
namespace {
/// How far apart the elements are that a slow reference is computed for. It is odd, and so visits every lane.
std::size_t sampling(std::size_t elements, std::size_t cost_of_each) { return elements * cost_of_each >> 24 | 1; }

int escape_time(double re, double im) {
  int steps = 0;
  for (double x = 0, y = 0; steps < mandelbrot::limit && x * x + y * y <= 4; ++steps)
    y = 2 * std::exchange(x, x * x - y * y + re) * y + im;
  return steps;
}

void expect_step(std::span<const n_body::body> all, const n_body::body& before, const n_body::body& after) {
  std::array<double, 3> acceleration{};
  double magnitudes = 0;
  for (const n_body::body& other : all) {
    std::array<double, 3> apart{};
    for (std::size_t d = 0; d < 3; ++d) apart[d] = double{other.position[d]} - before.position[d];
    const double square = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] + n_body::softening;
    for (std::size_t d = 0; d < 3; ++d) acceleration[d] += apart[d] * other.mass / (square * std::sqrt(square));
    magnitudes += other.mass / square;
  }
  const double tolerance = 1e-6 + 3e-5 * magnitudes * n_body::step;
  expect("a mass", after.mass, before.mass);
  for (std::size_t d = 0; d < 3; ++d) {
    const double velocity = before.velocity[d] + acceleration[d] * n_body::step;
    expect("a velocity", after.velocity[d], velocity, tolerance);
    expect("a position", after.position[d], before.position[d] + velocity * n_body::step, tolerance);
  }
}
}  // namespace

template <>
problem<vector_add>::problem(std::size_t size)
    : work{storage.generate(size, reals(1, -1, 1)), storage.generate(size, reals(2, -1, 1)), storage.output(size)} {
  verify = [given = work](nothing) {
    for (std::size_t i = 0; i < given.sum.size(); ++i) expect("an element", given.sum[i], given.a[i] + given.b[i]);
  };
}

template <>
problem<histogram>::problem(std::size_t size)
    : work{storage.generate(size, integers<std::uint8_t>(1, 0, 255)),
           storage.output<std::uint32_t>(histogram::bin_count)} {
  std::array<std::uint32_t, histogram::bin_count> wanted{};
  for (const std::uint8_t byte : work.bytes) ++wanted[byte];
  verify = [bins = work.bins, wanted](nothing) {
    for (std::size_t i = 0; i < wanted.size(); ++i) expect_whole("a bin", bins[i], wanted[i]);
  };
}

// Small whole numbers make every order of addition exact.
template <>
problem<matrix_multiply>::problem(std::size_t size)
    : work{static_cast<int>(size), storage.generate(size * size, integers<float>(1, -8, 8)),
           storage.generate(size * size, integers<float>(2, -8, 8)), storage.output(size * size)} {
  verify = [given = work, size](nothing) {
    for (std::size_t i = 0; i < size * size; i += sampling(size * size, size)) {
      float sum = 0;
      for (std::size_t k = 0; k < size; ++k) sum += given.a[i / size * size + k] * given.b[k * size + i % size];
      expect("an element", given.product[i], sum);
    }
  };
}

template <>
problem<n_body>::problem(std::size_t size)
    : work{storage.generate(size,
                            [any = reals(1, -1, 1)]() mutable {
                              return n_body::body{{any(), any(), any()}, 1.5f + any(), {any(), any(), any()}};
                            }),
           storage.output<n_body::body>(size)} {
  verify = [given = work, size](nothing) {
    for (std::size_t i = 0; i < size; i += sampling(size, size))
      expect_step(given.before, given.before[i], given.after[i]);
  };
}

// Near the set's edge an orbit is chaotic, so its length depends on each rounding.
template <>
problem<mandelbrot>::problem(std::size_t size)
    : work{static_cast<int>(size), mandelbrot::width / static_cast<float>(size), storage.output<int>(size * size)} {
  verify = [given = work, size](nothing) {
    const auto along = [&](std::size_t pixels) { return static_cast<double>(pixels) * given.pitch; };
    double pixels = 0, different = 0;
    for (std::size_t i = 0; i < size * size; i += sampling(size * size, mandelbrot::limit / 4), ++pixels) {
      expect("a pixel", given.steps[i], mandelbrot::limit / 2.0, mandelbrot::limit / 2.0);
      if (given.steps[i] != escape_time(mandelbrot::left + along(i % size), mandelbrot::top + along(i / size)))
        ++different;
    }
    expect("the share of pixels that differ", different / pixels, 0, 0.005);
  };
}

template <>
problem<blur>::problem(std::size_t size)
    : work{static_cast<int>(size), storage.generate(size * size, reals(1, 0, 1)), storage.output(size * size)} {
  verify = [given = work, size](nothing) {
    const auto near = [&](std::size_t at, std::size_t k) {
      return std::clamp<std::size_t>(at + k, blur::radius, size - 1 + blur::radius) - blur::radius;
    };
    constexpr std::size_t taps = std::size(blur::weights);
    for (std::size_t i = 0; i < size * size; i += sampling(size * size, taps * taps)) {
      double sum = 0;
      for (std::size_t y = 0; y < taps; ++y)
        for (std::size_t x = 0; x < taps; ++x)
          sum +=
              double{given.image[near(i / size, y) * size + near(i % size, x)]} * blur::weights[y] * blur::weights[x];
      expect("a pixel", given.blurred[i], sum, 1e-6);
    }
  };
}
}  // namespace bench
