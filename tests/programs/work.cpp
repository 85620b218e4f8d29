#include "work.hpp"

#include <weft/weft.hpp>

std::int64_t work::sum_of_quotients(const weft::buffer<int>& numbers, int divisor) {
  return weft::from(numbers).select([=](auto x) { return x / divisor; }).sum();
}

std::vector<weft::device> work::devices() { return weft::devices(); }
