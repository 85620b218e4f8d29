// Lloyd's k-means. A step is one query: it groups the points by their nearest centre, and averages each group. The
// points stay on the device, and only the centres travel.
#include <weft/weft.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <random>
#include <tuple>
#include <vector>

#include "kernels/program.hpp"

namespace {
constexpr int clusters = 4, most_steps = 50;

struct points {
  std::vector<float> x, y;

  bool operator==(const points&) const = default;
};

/// Blobs at the corners of a square. Coordinates are in 64ths, so their sums are exact in any order.
points random_blobs(int count) {
  std::minstd_rand chance;
  const auto near = [&](int middle) {
    for (int k = 0; k < 4; ++k) middle += static_cast<int>(chance() % 129) - 64;
    return static_cast<float>(middle) / 64;
  };
  points all;
  for (int i = 0; i < count; ++i) {
    const int corner = i * clusters / count;
    all.x.push_back(near(corner % 2 * 384));
    all.y.push_back(near(corner / 2 * 384));
  }
  return all;
}

constexpr auto squared_length = [](const auto& x, const auto& y) { return x * x + y * y; };

points centres_by_queries(const points& all, points centres) {
  // The views borrow the centres, so each run of the query sees where they are by then.
  const auto nearest = [xs = weft::view(centres.x), ys = weft::view(centres.y)](auto x, auto y) {
    const std::tuple none{0, std::numeric_limits<float>::infinity()};
    return std::get<0>(weft::fold(0, clusters, none, [=](auto state, auto k) {
      const auto distance = squared_length(x - xs[k], y - ys[k]);
      return weft::if_else(distance < std::get<1>(state), std::tuple{k, distance}, state);
    }));
  };
  const weft::buffer<float> xs(all.x), ys(all.y);
  const auto groups =
      weft::from(xs, ys)
          .group_by(nearest, clusters)
          .aggregate(weft::average([](auto x, auto) { return x; }), weft::average([](auto, auto y) { return y; }));

  for (int step = 1; step <= most_steps; ++step) {
    const points before = centres;
    for (const auto& [k, x, y] : groups.to_vector()) {
      if (std::isnan(x)) continue;  // a centre that no point is nearest to stays where it is
      centres.x[static_cast<std::size_t>(k)] = static_cast<float>(x);
      centres.y[static_cast<std::size_t>(k)] = static_cast<float>(y);
    }
    if (centres == before) {
      std::cout << "settled after " << step << " steps\n";
      break;
    }
  }
  return centres;
}

points centres_by_loops(const points& all, points centres) {
  for (int step = 0; step < most_steps; ++step) {
    std::vector<double> counts(clusters), xs(clusters), ys(clusters), distances(clusters);
    for (std::size_t i = 0; i < all.x.size(); ++i) {
      for (std::size_t k = 0; k < clusters; ++k)
        distances[k] = squared_length(all.x[i] - centres.x[k], all.y[i] - centres.y[k]);
      const auto k = static_cast<std::size_t>(std::ranges::min_element(distances) - distances.begin());
      counts[k] += 1, xs[k] += all.x[i], ys[k] += all.y[i];
    }
    for (std::size_t k = 0; k < clusters; ++k)
      if (counts[k] > 0)
        centres.x[k] = static_cast<float>(xs[k] / counts[k]), centres.y[k] = static_cast<float>(ys[k] / counts[k]);
  }
  return centres;
}
}  // namespace

int main() {
  return example::run([] {
    const points all = random_blobs(1000);
    const points start{{all.x.begin(), all.x.begin() + clusters}, {all.y.begin(), all.y.begin() + clusters}};
    const points centres = centres_by_queries(all, start);
    for (std::size_t k = 0; k < clusters; ++k)
      std::cout << std::fixed << std::setprecision(2) << std::setw(6) << centres.x[k] << std::setw(6) << centres.y[k]
                << '\n';
    const bool agrees = centres == centres_by_loops(all, start);
    std::cout << (agrees ? "plain loops agree\n" : "plain loops DISAGREE\n");
    return agrees;
  });
}
