// Nothing here names the archive's file that includes the back ends, so the linker drops it.
#include <doctest/doctest.h>

#include "work.hpp"

TEST_CASE("a back end that the linker dropped is reported with its cure") {
  CHECK(work::sum_of_quotients(work::multiples_of_six(100), 6) == work::triangle(100));
  CHECK(weft::devices().size() == 1);
  CHECK_THROWS_WITH_AS(weft::device("opencl"), doctest::Contains("call weft::opencl::enable()"), weft::error);
  CHECK_THROWS_WITH_AS(weft::device("cuda"), doctest::Contains("call weft::cuda::enable()"), weft::error);
  CHECK_THROWS_WITH_AS(weft::device("vulkan"), doctest::Contains("call weft::vulkan::enable()"), weft::error);
}
