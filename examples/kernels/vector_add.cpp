#include "vector_add.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "program.hpp"

int main() {
  return example::run([] {
    std::vector<float> rising(1'000'000), sum(rising.size());
    std::iota(rising.begin(), rising.end(), 1.0f);
    const std::vector<float> falling(rising.rbegin(), rising.rend());

    example::vector_add(weft::grid(sum.size()), rising, falling, sum);

    const auto right = std::ranges::count(sum, 1'000'001.0f);
    std::cout << right << " of " << sum.size() << " sums are 1000001\n";
    return right == std::ssize(sum);
  });
}
