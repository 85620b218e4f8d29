// Launches the kernels of by_hand.cl, in groups of the sizes that weft takes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "contender.hpp"

namespace bench {
/// Threads along x and y.
struct hand_shape {
  std::array<std::size_t, 2> grid, group;

  [[nodiscard]] std::size_t groups(std::size_t d) const { return (grid[d] + group[d] - 1) / group[d]; }
};

/// A `Device` has `upload(span)`, which gives a handle, `download(handle, span)`, and `bind(kernel, shape,
/// arguments...)`, which gives a function that launches and waits.
template <class Device>
class by_hand {
 public:
  explicit by_hand(const std::string& device) {
    enter<vector_add>(
        device,
        [](Device& on, const vector_add& work, const auto& sum) {
          return on.bind("vector_add", line(work.a.size()), on.upload(work.a), on.upload(work.b), sum,
                         static_cast<int>(work.a.size()));
        },
        &vector_add::sum);
    enter<histogram>(
        device,
        [](Device& on, const histogram& work, const auto& bins) {
          return on.bind("histogram", line((work.bytes.size() + 63) / 64), on.upload(work.bytes), bins,
                         static_cast<std::int64_t>(work.bytes.size()));
        },
        &histogram::bins);
    enter<matrix_multiply>(
        device,
        [](Device& on, const matrix_multiply& work, const auto& product) {
          return on.bind("matrix_multiply", square(work.side, 16), on.upload(work.a), on.upload(work.b), product,
                         work.side);
        },
        &matrix_multiply::product);
    enter<n_body>(
        device,
        [](Device& on, const n_body& work, const auto& after) {
          return on.bind("n_body", line(work.before.size()), on.upload(work.before), after,
                         static_cast<int>(work.before.size()), n_body::softening, n_body::step);
        },
        &n_body::after);
    enter<mandelbrot>(
        device,
        [](Device& on, const mandelbrot& work, const auto& steps) {
          return on.bind("mandelbrot", square(work.side, 32), steps, work.side, mandelbrot::left, mandelbrot::top,
                         work.pitch, mandelbrot::limit);
        },
        &mandelbrot::steps);
    enter<blur>(
        device,
        [](Device& on, const blur& work, const auto& blurred) {
          return on.bind("blur", square(work.side, 32), on.upload(work.image), blurred, work.side);
        },
        &blur::blurred);
  }

 private:
  static hand_shape line(std::size_t threads) { return {{threads, 1}, {256, 1}}; }
  static hand_shape square(int side, std::size_t width) {
    return {{static_cast<std::size_t>(side), static_cast<std::size_t>(side)}, {width, 256 / width}};
  }

  template <workload Work, class T, class Bind>
  static void enter(const std::string& device, Bind bind, std::span<T> Work::* output) {
    const entry<Work> entered(device, "by_hand", [=](const Work& work) {
      const auto on = std::make_shared<Device>();
      const std::vector<T> zeros((work.*output).size());
      const auto result = on->upload(std::span(zeros));
      return prepared<Work>{[on, launch = bind(*on, work, result)] { return launch(), nothing{}; },
                            [on, result, host = work.*output] { on->download(result, host); }};
    });
  }
};
}  // namespace bench
