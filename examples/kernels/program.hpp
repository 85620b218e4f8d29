// What the example programs share. Each runs on the device that WEFT_DEVICE names.
#pragma once

#include <weft/weft.hpp>

#include <exception>
#include <iostream>

namespace example {
/// Prints what `body` throws, and gives the exit status: 0 if it returned true.
int run(auto body) {
  try {
    const weft::device device = weft::default_device();
    std::cout << "on " << device.description() << '\n';
    return body() ? 0 : 1;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
}  // namespace example
