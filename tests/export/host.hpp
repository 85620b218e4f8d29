// What the hand-written host programs check. They know the kernels only from the comments in the exported files.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace host {
struct parcel {
  float size[2];
  char label[3];
  unsigned char zone;
  int price;
};

inline constexpr int skipped = 77;
inline constexpr std::size_t fault_words = 20482;

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "FAILED: %s\n", what);
  std::exit(1);
}

struct launch {
  unsigned groups_x, group_x, group_y = 1, shared_bytes = 0;
};

/// `Device` makes an `array` and can `read` it, and has a member for each kernel.
template <class Device>
void check(Device& device) {
  const auto input = device.array(std::vector<float>{1, 2, 3, 4, 5});
  auto output = device.array(std::vector<float>(5));
  device.scale(launch{2, 4}, input, 5LL, output, 5LL, 2.0F, 5, 1, 1, nullptr);
  require(device.read(output) == std::vector<float>{2, 4, 6, 8, 10}, "scale, in more threads than the grid has");

  device.scale(launch{2, 4}, input, 5LL, output, 3LL, 3.0F, 5, 1, 1, nullptr);
  require(device.read(output) == std::vector<float>{3, 6, 9, 8, 10}, "a fault with nowhere to report it");

  auto faults = device.array(std::vector<unsigned>(fault_words));
  device.scale(launch{2, 4}, input, 5LL, output, 4LL, 1.0F, 5, 1, 1, faults);
  std::vector<unsigned> words = device.read(faults);
  words.resize(7);
  require(words == std::vector<unsigned>{words[0], 1, 4, 0, 1, 4, 0}, "one entry: thread 4, outside out1, at index 4");

  auto cells = device.array(std::vector<int>(6));
  device.fill_int(launch{1, 4, 4}, cells, 2, 2, 3LL, 7, 2, 2, 1);
  require(device.read(cells) == std::vector<int>{7, 7, 0, 7, 7, 0}, "fill_int, on a matrix with a stride");

  auto parcels = device.array(std::vector<parcel>{{{2, 5}, "ab", 0, 0},
                                                  {{1, 1}, "cd", 2, 0},
                                                  {{5, 5}, "ef", 1, 0},
                                                  {{3, 5}, "gh", 2, 0},
                                                  {{1, 2}, "ij", 0, 0},
                                                  {{9, 1}, "kl", 0, 0}});
  auto takings = device.array(std::vector<int>(3));
  device.charge(launch{2, 3, 1, 8 + 3 * sizeof(int)}, parcels, 6LL, 10.0F, 30, takings, 3LL, 3, 8, 6, 1, 1, nullptr);
  require(device.read(takings) == std::vector<int>{110 + 33 + 99, 280, 55 + 187}, "charge's takings");
  const parcel third = device.read(parcels)[2];
  require(third.price == 280 && std::string_view(third.label) == "ef", "charge's records");

  auto steps = device.array(std::vector<int>(3));
  device.count_steps(launch{1, 3}, steps, 25U);
  require(device.read(steps) == std::vector<int>{23, 10, 111}, "collatz_steps, called from a hand-written kernel");
}
}  // namespace host
