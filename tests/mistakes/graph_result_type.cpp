// error: A graph leaves each result of a plan in one array
#include <weft/weft.hpp>

void add(weft::graph& graph, const weft::plan<double>& total, weft::buffer<float>& place) {
  graph.add(total, weft::into(place));
}
