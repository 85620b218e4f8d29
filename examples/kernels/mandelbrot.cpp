// usage: mandelbrot [OUTPUT.pgm]
#include "mandelbrot.hpp"

#include <algorithm>
#include <cmath>

#include "image.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  return example::run([&] {
    static constexpr int rows = 1000, columns = 1200, limit = 255;
    constexpr float pitch = 0.0025f;
    weft::buffer<int> steps(std::size_t{rows} * columns);

    example::mandelbrot(weft::grid(columns, rows), weft::matrix(steps, rows, columns), -2.2f, -1.25f, pitch, limit);

    const auto shade = [](auto n) {
      return weft::cast<std::uint8_t>(weft::if_else(n < limit, 16 * weft::sqrt(1.0f * n), 0));
    };
    const char* const path = argc > 1 ? argv[1] : "mandelbrot.pgm";
    example::write_image(path, {rows, columns, weft::from(steps).select(shade).to_vector()});

    const float area = static_cast<float>(std::ranges::count(steps.read(), limit)) * pitch * pitch;
    std::cout << "wrote " << path << "; the set's area is at most " << area << '\n';
    return std::abs(area - 1.52f) < 0.02f;
  });
}
