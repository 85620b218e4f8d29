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
  CHECK((weft::default_device() == weft::device(name)));
}

TEST_CASE("a name of no device is refused, with a list of those present") {
  const std::string present = weft::default_device().name();
  for (const std::string name :
       {"abacus", "", "CPU", "cpu:1", "opencl:99", "cuda:99", "opencl:", "opencl:-1", "cuda:0x", "auto:0"})
    CHECK_REFUSED(weft::device(name), '"' + name + '"', "cpu", present);
}

TEST_CASE("devices are chosen by kind, vendor and platform") {
  const weft::device cpu("cpu"), here = weft::default_device();
  CHECK((weft::device({.kind = weft::device_kind::cpu}) == cpu));
  CHECK((weft::devices({.platform = "HOST"}) == std::vector{cpu}));
  const std::vector<weft::device> alike = weft::devices({here.kind(), here.vendor(), here.platform().substr(1)});
  CHECK(std::ranges::count(alike, here) == 1);
  CHECK(std::ranges::count(alike, cpu) == (here == cpu ? 1 : 0));
  CHECK(weft::devices({.kind = weft::device_kind::gpu, .platform = "host"}).empty());
  CHECK_REFUSED(weft::device({.vendor = "Babbage"}), "Babbage", here.name(), here.platform());
}

TEST_CASE("a set is one device for the same members") {
  const weft::device cpu("cpu"), here = weft::default_device(), both = weft::device_set({cpu, here});
  CHECK((weft::device_set({here, here}) == here));
  CHECK((weft::device_set({both, cpu}) == both));
  CHECK((weft::device(both.name()) == both));
  CHECK(both.name() == (here == cpu ? "cpu" : "cpu+" + here.name()));
  CHECK(says(both.description(), here.description()));
  CHECK(both.capabilities().clock == here.capabilities().clock);
  CHECK_REFUSED(weft::device_set({}), "at least one");
  CHECK_REFUSED(weft::device_set({cpu, weft::device("auto")}), "automatic");
  CHECK_REFUSED(weft::device("cpu+abacus"), "abacus");
}
