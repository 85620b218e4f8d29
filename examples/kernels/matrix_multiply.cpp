// Counts the walks of two steps in a graph, by squaring its adjacency matrix.
#include "matrix_multiply.hpp"

#include <vector>

#include "program.hpp"

int main() {
  return example::run([] {
    constexpr std::size_t nodes = 300;  // on a ring, each joined to its two neighbours
    std::vector<float> edges(nodes * nodes), walks(nodes * nodes);
    for (std::size_t i = 0; i < nodes; ++i) edges[i * nodes + (i + 1) % nodes] = edges[(i + 1) % nodes * nodes + i] = 1;

    const weft::matrix adjacent(edges, nodes, nodes);
    example::matrix_multiply(example::tiled_grid(nodes, nodes), adjacent, adjacent, weft::matrix(walks, nodes, nodes));

    std::cout << "walks of two steps from node 0 to nodes 0, 1 and 2: " << walks[0] << ", " << walks[1] << ", "
              << walks[2] << '\n';
    bool right = true;
    for (std::size_t i = 0; i < walks.size(); ++i) {
      const std::size_t apart = (i % nodes + nodes - i / nodes) % nodes;
      right = right && walks[i] == (apart == 0 ? 2.0f : apart == 2 || apart == nodes - 2 ? 1.0f : 0.0f);
    }
    return right;
  });
}
