// error: A host job takes a std::span for each array
#include <weft/weft.hpp>

#include <span>

void add(weft::graph& graph, const weft::buffer<int>& values) {
  graph.host([](std::span<int> /*values*/) {}, values);
}
