#include <doctest/doctest.h>
#include <weft/vulkan/discover.hpp>
#include "../runtime/driver_contract.hpp"
TEST_CASE("the Vulkan driver keeps the contract") {
  static const auto* const devices = new weft::detail::discovery(weft::detail::vulkan::discover());
  driver_contract::check(*devices);
}
