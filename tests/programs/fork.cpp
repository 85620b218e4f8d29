#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iterator>

#include "work.hpp"

TEST_CASE("a forked child does CPU work after its parent's threads have run") {
  constexpr int rows = 1 << 23;
  constexpr unsigned patience_seconds = 60;
  const auto numbers = work::multiples_of_six(rows);
  const auto is_right = [&] { return work::sum_of_quotients(numbers, 6) == work::triangle(rows); };

  REQUIRE(is_right());
  REQUIRE(std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}) > 1);

  REQUIRE(std::fflush(nullptr) == 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(patience_seconds);        // a deadlock becomes a failure
    std::exit(is_right() ? 0 : 1);  // not _exit: the exit handlers must not wait for the lost threads either
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(is_right());
}
