// Finds the edges in each frame of a film: grey, blur, gradients, and a threshold that the frame's histogram gives.
// The chain is a graph, which is described once and finds the memory for the images in between.
#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/program.hpp"

namespace {
constexpr int rows = 24, columns = 40, frames = 3, levels = 256;
constexpr std::size_t pixels = std::size_t{rows} * columns;

struct colour {
  std::uint8_t red, green, blue;
};
WEFT_RECORD(colour, red, green, blue);

// The weights are in sixteenths, so no sum rounds and the plain loops get the very same edges.
constexpr std::array bell{0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
constexpr std::array smooth{0.25f, 0.5f, 0.25f}, slope{0.5f, 0.0f, -0.5f};
constexpr auto brightness = [](auto c) { return (77 * c.red + 150 * c.green + 29 * c.blue) >> 8; };

/// A disc that grows as it crosses a shaded ground.
void draw(int frame, std::span<colour> image) {
  for (int i = 0; colour & pixel : image) {
    const int row = i / columns, column = i % columns;
    ++i;
    const bool inside = std::hypot(row - 12, column - 12 - 8 * frame) < 5 + 2 * frame;
    pixel = inside ? colour{250, 200, 40} : colour{20, static_cast<std::uint8_t>(row + column), 90};
  }
}

/// The least level that nine pixels in ten are below.
float threshold_of(std::span<const int> counts) {
  std::size_t level = 0;
  for (int below = 0; below < rows * columns * 9 / 10; ++level) below += counts[level];
  return static_cast<float>(level);
}

void add_filters(weft::graph& graph, const weft::buffer<colour>& frame, weft::buffer<std::uint8_t>& edges) {
  const auto image = [&] { return graph.transient<float>(pixels); };
  const auto grey = image(), soft = image(), across = image(), down = image(), strength = image();
  const auto counts = graph.transient<int>(levels);
  const auto threshold = graph.transient<float>(1);
  const auto filter = [&](const char* name, const auto& from, const auto& vertical, const auto& horizontal,
                          const auto& to) {
    graph.add(name, weft::convolve.plan(weft::matrix(from, rows, columns), vertical, horizontal,
                                        weft::matrix(to, rows, columns), weft::border::clamp));
  };

  graph.add("grey",
            weft::from(frame).select([](auto c) { return weft::cast<float>(brightness(c)); }).plan(weft::into(grey)));
  filter("blur", grey, bell, bell, soft);
  filter("across", soft, smooth, slope, across);
  filter("down", soft, slope, smooth, down);
  graph.add("strength", weft::from(weft::abs(across) + weft::abs(down)).plan(weft::into(strength)));
  graph.add("histogram", weft::histogram.plan(strength, counts, 0, levels));
  graph.host(
      "threshold", [](std::span<const int> from, std::span<float> to) { to[0] = threshold_of(from); }, counts,
      threshold);
  const auto is_edge = [least = weft::view(threshold)](auto x) { return x >= least[0]; };
  graph.add("edges", weft::from(strength).select(is_edge).plan(weft::into(edges)));
}

std::vector<std::uint8_t> edges_by_loops(std::span<const colour> frame) {
  const auto filtered = [](const std::vector<float>& from, const auto& vertical, const auto& horizontal) {
    const int radius = static_cast<int>(vertical.size()) / 2;
    std::vector<float> to(pixels);
    for (int i = 0; i < rows * columns; ++i)
      for (int row = i / columns + radius; const float a : vertical) {
        for (int column = i % columns + radius; const float b : horizontal)
          to.begin()[i] +=
              a * b * from.begin()[std::clamp(row, 0, rows - 1) * columns + std::clamp(column--, 0, columns - 1)];
        --row;
      }
    return to;
  };
  std::vector<float> grey(pixels), strength(pixels);
  std::ranges::transform(frame, grey.begin(), [](colour c) { return static_cast<float>(brightness(c)); });
  const std::vector<float> soft = filtered(grey, bell, bell);
  std::ranges::transform(filtered(soft, smooth, slope), filtered(soft, slope, smooth), strength.begin(),
                         [](float across, float down) { return std::abs(across) + std::abs(down); });
  std::array<int, levels> counts{};
  for (const float x : strength) ++counts[static_cast<std::size_t>(x)];
  std::vector<std::uint8_t> edges(pixels);
  std::ranges::transform(strength, edges.begin(), [least = threshold_of(counts)](float x) { return x >= least; });
  return edges;
}
}  // namespace

int main() {
  return example::run([] {
    weft::buffer<colour> frame(pixels);
    weft::buffer<std::uint8_t> edges(pixels);
    weft::graph graph;
    add_filters(graph, frame, edges);

    bool agrees = true;
    for (int number = 0; number < frames; ++number) {
      draw(number, frame.write());
      graph.run().wait();
      std::cout << "frame " << number << " has " << std::ranges::count(edges.read(), 1) << " pixels on edges\n";
      agrees &= std::ranges::equal(edges.read(), edges_by_loops(frame.read()));
    }
    std::cout << (agrees ? "plain loops agree\n" : "plain loops DISAGREE\n");
    return agrees;
  });
}
