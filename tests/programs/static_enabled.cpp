#include <doctest/doctest.h>

#include "work.hpp"

TEST_CASE("enable() brings a back end out of a static library, and may be called again") {
  work::enable_backends();
  const auto devices = weft::devices();
  work::enable_backends();
  CHECK((weft::devices() == devices));
  CHECK(weft::default_device().name() != "cpu");
  CHECK(work::sum_of_quotients(work::multiples_of_six(100), 6) == work::triangle(100));
}
