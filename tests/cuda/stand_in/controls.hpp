// What the stand-in runtime offers to tests, besides CUDA's own functions. Both act on the current device.
#pragma once

#include <cstddef>

extern "C" {
/// Sets the size of the device's memory, and returns what it was.
std::size_t stand_in_set_capacity(std::size_t bytes);
/// Forgets a fault, which on hardware lasts as long as the process.
void stand_in_recover();
}
