// These are made before any driver starts, so they are destroyed after the drivers' own exit handlers have run.
// The exit status tells how that went.
#include <doctest/doctest.h>

#include "work.hpp"

namespace {
constexpr int rows = 10'000;
const weft::buffer<int> made_before_main = work::multiples_of_six(rows);
weft::buffer<int> filled_later;
}  // namespace

TEST_CASE("global buffers hold a device's memory at exit") {
  filled_later = work::multiples_of_six(rows);
  CHECK(work::sum_of_quotients(made_before_main, 6) == work::triangle(rows));
  CHECK(work::sum_of_quotients(filled_later, 3) == 2 * work::triangle(rows));
}
