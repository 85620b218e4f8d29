#include <weft/runtime/device.hpp>

#include <algorithm>

#include "../support/harness.hpp"

using namespace tests;

TEST_CASE("each device is found by its name") {
  const std::vector<weft::device> all = weft::devices();
  REQUIRE(!all.empty());
  CHECK(all[0].name() == "cpu");
  for (const weft::device each : all) {
    CHECK((weft::device(each.name()) == each));
    CHECK(std::ranges::count(all, each) == 1);
    CHECK(!each.description().empty());
  }
}

TEST_CASE("the default device is the one that the environment names") {
  const std::string name = weft::detail::environment("WEFT_DEVICE");
  CHECK(weft::default_device().name().starts_with(name.empty() ? "cpu" : name));
}

TEST_CASE("a name of no device is refused, with a list of those present") {
  const std::string present = weft::default_device().name();
  for (const std::string name :
       {"abacus", "", "CPU", "cpu:1", "opencl:99", "cuda:99", "opencl:", "opencl:-1", "cuda:0x"})
    CHECK_REFUSED(weft::device(name), '"' + name + '"', "cpu", present);
}
