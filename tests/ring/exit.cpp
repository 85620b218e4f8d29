// Rings that outlive `main`. The exit status tells how that went.
#include <cstdlib>

#include "support/actors.hpp"

using namespace ring_tests;

namespace {
struct audited_at_exit {
  ~audited_at_exit() {
    if (accounts[0].count != expected) std::_Exit(EXIT_FAILURE);
  }
  std::vector<account> accounts = std::vector<account>(1);
  int expected = 0;
} audit;

// These were made before any driver started, so they are destroyed after the drivers' own exit handlers have run.
weft::ring<token, int> busy_at_exit;
clerks idle_at_exit;
}  // namespace

TEST_CASE("rings at exit" * doctest::skip() * doctest::description("it runs alone, as it leaves a ring busy")) {
  busy_at_exit = launch_relays({});
  busy_at_exit.send(0, {INT32_MAX, 0, 1});
  idle_at_exit = launch_clerks({}, audit.accounts, true);
  idle_at_exit.send(0, {0, 1});
  CHECK(idle_at_exit.receive(ample).has_value());
  audit.expected = 1;
}
