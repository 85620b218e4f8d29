// The part of the drivers' contract that is about lanes, clocks and replays.
#pragma once

#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "driver_tools.hpp"

namespace driver_contract {
inline void check_aside(driver& device) {
  const auto kernel = built(device, adding(device));
  const auto busy = uploaded(device, counting(group)), moved = uploaded(device, counting(group));
  constexpr int rounds = 30;
  std::atomic<int> right = 0;
  std::thread copier([&] {
    for (int round = 0; round < rounds; ++round) {
      std::vector<int> back(group);
      upload(device, *moved, 0, counting(group, round).data(), group * sizeof(int), lane::aside);
      download(device, back.data(), *moved, 0, group * sizeof(int), lane::aside);
      right += back == counting(group, round);
    }
  });
  for (int round = 0; round < rounds; ++round) {
    launch(device, adding_command(*kernel, *busy, 1));
    device.wait(lane::main);
  }
  copier.join();
  CHECK(right == rounds);
  CHECK(downloaded<int>(device, *busy, group) == counting(group, rounds));
  launch(device, adding_command(*kernel, *moved, 1));
  CHECK(downloaded<int>(device, *moved, group) == counting(group, rounds));
}

inline void check_time(driver& device) {
  const auto kernel = built(device, adding(device));
  constexpr unsigned groups = 16;
  const auto memory = uploaded(device, counting(std::size_t{groups} * group));
  const auto add = [&] { launch(device, adding_command(*kernel, *memory, 1, groups)); };
  CHECK(device.time([] {}) == nullptr);
  CHECK(device.time([&] { std::thread(add).join(); }) == nullptr);
  CHECK_THROWS_AS(device.time([&] { add(), throw std::logic_error("midway"); }), std::logic_error);
  CHECK(device.time(add) != nullptr);  // and destroyed while its launch may be pending

  const auto start = std::chrono::steady_clock::now();
  std::unique_ptr<weft::detail::stopwatch> first, second;
  const auto both = device.time([&] {
    first = device.time(add);
    second = device.time([&] { add(), add(); });
  });
  std::uint64_t whole = 0;
  std::thread([&] { whole = both->nanoseconds(); }).join();
  const std::chrono::nanoseconds passed = std::chrono::steady_clock::now() - start;
  constexpr std::uint64_t resolution = 1000;
  CHECK(first->nanoseconds() > 0);
  CHECK(second->nanoseconds() > 0);
  CHECK(whole + resolution >= first->nanoseconds() + second->nanoseconds());
  CHECK(whole <= static_cast<std::uint64_t>(passed.count()));

  device.wait(lane::main);
  std::vector<int> back(std::size_t{groups} * group);
  const auto copy = device.time([&] {
    device.start_copy(copy_end::on_host(back.data()), {memory.get()}, back.size() * sizeof(int), lane::aside);
  });
  copy->nanoseconds();
  CHECK(back == counting(back.size(), 6));
}

inline void check_replay(driver& device) {
  const auto add = built(device, adding(device));
  const auto multiply = built(device, source_for(device, "GLOBAL int* a, int by", "a[GLOBAL_ID] *= by;"));
  const auto one = uploaded(device, std::vector<int>(2 * group)), other = uploaded(device, std::vector<int>(2 * group));
  std::unique_ptr<weft::detail::recording_of_commands> kept;
  std::vector commands{adding_command(*add, *one, 1), adding_command(*multiply, *one, 3)};
  device.replay(commands, kept);  // 3
  device.replay(commands, kept);  // 12
  commands[0] = adding_command(*add, *one, 8, 2);
  device.replay(commands, kept);  // 60, and 8 in the second group
  std::swap(commands[0], commands[1]);
  device.replay(commands, kept);  // 188, and 16
  commands[1] = adding_command(*add, *other, 5);
  CHECK(device.time([&] { device.replay(commands, kept); })->nanoseconds() > 0);  // 564
  commands.pop_back();
  commands[0].shape.group_size[0] = 2 * device.facts().capabilities.largest_group;
  CHECK(says(error_of([&] { device.replay(commands, kept); }), "threads in a group"));
  commands[0].shape.group_size[0] = group;
  device.replay(commands, kept);  // 1692
  kept.reset();                   // while it may be pending
  CHECK(downloaded<int>(device, *one, 2, group - 1) == std::vector{1692, 16});
  CHECK(downloaded<int>(device, *other, 2, group - 1) == std::vector{5, 0});
}
}  // namespace driver_contract
