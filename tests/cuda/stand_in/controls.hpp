// What the stand-in runtime offers to tests, besides CUDA's own functions. All act on the current device.
#pragma once

#include <cstddef>

extern "C" {
/// Sets the size of the device's memory, and returns what it was.
std::size_t stand_in_set_capacity(std::size_t bytes);
std::size_t stand_in_used_bytes();

struct stand_in_graph_counts {
  int built, nodes_updated, launched, alive;
};
stand_in_graph_counts stand_in_count_graphs();

/// Forgets a fault, which on hardware lasts as long as the process.
void stand_in_recover();
}
