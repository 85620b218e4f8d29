// What must be the first use of a device in its process. Each case has a run of its own.
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/weft.hpp>

#include <csignal>
#include <cstdlib>

#include "work.hpp"

TEST_CASE("fork: a child gets an error from a device that its parent only looked up") {
  REQUIRE(weft::default_device() != weft::device("cpu"));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // a deadlock becomes a failure
    try {
      work::sum_of_quotients(work::multiples_of_six(10), 6);
    } catch (const weft::error&) {
      std::_Exit(EXIT_SUCCESS);
    }
    std::_Exit(EXIT_FAILURE);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

TEST_CASE("choice: large work that names no device does not start PoCL, which would take over SIGFPE") {
  const auto handler = [] {
    struct sigaction found = {};
    REQUIRE(sigaction(SIGFPE, nullptr, &found) == 0);
    return found.sa_handler;
  };
  const auto before = handler();
  work::sum_of_quotients(work::multiples_of_six(8'000'000), 6);
  const bool is_kept = handler() == before;
  if (weft::devices({.kind = weft::device_kind::gpu}).empty()) CHECK(is_kept);
  else MESSAGE("skipped: with a GPU, all devices are listed");
}

TEST_CASE("setting: a bad WEFT_SIMD leaves an output that is on a device as it was") {
  weft::buffer<int> output(3);
  weft::repeat(7, 3).into(output);
  CHECK_THROWS_AS(weft::repeat(8, 3).on(weft::device("cpu")).into(output), weft::error);
  CHECK(output.read()[2] == 7);
}
