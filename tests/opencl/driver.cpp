#include <doctest/doctest.h>
#include <weft/opencl/discover.hpp>

#include "../runtime/driver_contract.hpp"

namespace {
const weft::detail::discovery& found() {
  static const auto* const devices = new weft::detail::discovery(weft::detail::opencl::discover());
  return *devices;
}
}  // namespace

TEST_CASE("the OpenCL driver keeps the contract") { driver_contract::check(found()); }

TEST_CASE("OpenCL options never loosen the float rules") {
  using driver_contract::says;
  if (found().drivers.empty()) MESSAGE("skipped: ", found().reason);
  for (const auto& device : found().drivers) {
    const std::string options = device->options({"", "work", false});
    CHECK(says(options, "-cl-fp32-correctly-rounded-divide-sqrt") == device->facts().capabilities.exact_division);
    CHECK(device->options({"", "work", true}) == options);
  }
}
