// One pipeline, compiled once, for the programs that only need some work to be done.
#pragma once

#include <weft/runtime/buffer.hpp>
#include <weft/runtime/device.hpp>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string_view>
#include <vector>

namespace work {
/// Runs on the default device, and throws if the divisor is zero.
WEFT_SHARED std::int64_t sum_of_quotients(const weft::buffer<int>& numbers, int divisor);

/// `weft::devices()`, as the library that holds the pipeline sees them.
WEFT_SHARED std::vector<weft::device> devices();

/// Defined in the file that includes the back ends.
void enable_backends();

/// 0, 6, 12 and so on.
inline weft::buffer<int> multiples_of_six(std::size_t count) {
  weft::buffer<int> numbers(count);
  int next = -6;
  for (int& each : numbers.write()) each = next += 6;
  return numbers;
}

/// The sum of the whole numbers below `count`.
constexpr std::int64_t triangle(std::int64_t count) { return count * (count - 1) / 2; }

/// The exit status of a test that says that it was skipped.
inline constexpr int skipped = 77;

/// Says so, if the machine lacks the device that WEFT_DEVICE names. A back end that has not joined is no excuse.
inline bool lacks_device() {
  try {
    static_cast<void>(weft::default_device());
    return false;
  } catch (const weft::error& failure) {
    const std::string_view message = failure.what();
    if (message.find("enable()") != std::string_view::npos) return false;
    std::cerr << "skipped: " << message << '\n';
    return true;
  }
}
}  // namespace work
