// The pipeline is in a shared library and the back ends are in this program. Both hide their symbols.
#include <doctest/doctest.h>
#include <unistd.h>
#include <weft/runtime/precompile.hpp>

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <string>

#include "work.hpp"

namespace fs = std::filesystem;

// First, because a kernel that has run is not built again.
TEST_CASE("precompile builds a shared library's kernels") {
  const fs::path cache = fs::absolute("cache-" + std::to_string(getpid()));
  REQUIRE(fs::create_directory(cache));
  setenv("WEFT_CACHE_DIR", cache.c_str(), 1);
  const auto entries = [&] { return std::distance(fs::directory_iterator(cache), {}); };

  weft::precompile();
  const auto built = entries();
  CHECK((built > 0) == (weft::default_device().name() != "cpu"));
  CHECK(work::sum_of_quotients(work::multiples_of_six(100), 6) == work::triangle(100));
  CHECK(entries() == built);
  fs::remove_all(cache);
}

TEST_CASE("a shared library has the program's devices") { CHECK((work::devices() == weft::devices())); }

TEST_CASE("a shared library's error is caught as a weft::error") {
  const auto numbers = work::multiples_of_six(100);
  CHECK_THROWS_WITH_AS(work::sum_of_quotients(numbers, 0), doctest::Contains("division by zero"), weft::error);
  CHECK(work::sum_of_quotients(numbers, 3) == 2 * work::triangle(100));
}
