// Lets a cloud of bodies fall together. It must shrink, and keep its momentum of zero.
#include "n_body.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "program.hpp"

int main() {
  return example::run([] {
    constexpr int count = 2000;
    weft::buffer<example::body> bodies(count), next(count);
    std::minstd_rand random;
    std::uniform_real_distribution<float> any(-1, 1);
    std::ranges::generate(bodies.write(),
                          [&] { return example::body{{any(random), any(random), any(random)}, 1.0f / count, {}}; });

    const auto measure = [&] {
      float radius = 0;
      weft::float3 momentum{};
      for (const example::body& each : bodies.read()) {
        radius += weft::length(each.position) / count;
        momentum += each.velocity * each.mass;
      }
      std::cout << "mean radius " << radius << ", momentum " << weft::length(momentum) << '\n';
      return std::pair(radius, weft::length(momentum));
    };

    const float first_radius = measure().first;
    for (int step = 0; step < 50; ++step) {  // the bodies stay on the device
      example::n_body(weft::grid(count), bodies, next, 0.02f);
      std::swap(bodies, next);
    }
    const auto [radius, momentum] = measure();
    return radius < 0.9f * first_radius && momentum < 1e-4f;
  });
}
