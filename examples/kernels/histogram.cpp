// usage: histogram FILE. Prints the file's commonest bytes.
#include "histogram.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <numeric>
#include <vector>

#include "program.hpp"

int main(int argc, char** argv) {
  return example::run([&] {
    std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
    if (!file) throw std::runtime_error("usage: histogram FILE, for a file that can be read");
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    std::vector<std::uint32_t> bins(example::bin_count);

    example::histogram(example::histogram_grid(bytes.size()), bytes, bins);

    std::vector<std::size_t> order(bins.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t byte) { return bins[byte]; });
    for (const std::size_t byte : std::span(order).first(5)) std::cout << "byte " << byte << ": " << bins[byte] << '\n';
    return std::accumulate(bins.begin(), bins.end(), std::size_t{0}) == bytes.size() &&
           bins[order[0]] == std::ranges::count(bytes, order[0]);
  });
}
