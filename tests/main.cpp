// The suite runs on the device that WEFT_DEVICE names, else on the CPU.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <weft/runtime/device.hpp>

#ifdef WEFT_TEST_OPENCL
#include <weft/opencl.hpp>
#endif
#ifdef WEFT_TEST_CUDA
#include <weft/cuda.hpp>
#endif
#ifdef WEFT_TEST_VULKAN
#include <weft/vulkan.hpp>
#endif

#include <cstdlib>
#include <iostream>

int main(int argc, char** argv) {
  constexpr int skipped = 77;  // Automake's convention, which CTest is told of
  if (weft::detail::environment("WEFT_DEVICE").empty()) setenv("WEFT_DEVICE", "cpu", 1);
  try {
    const weft::device device = weft::default_device();
    std::cerr << "testing on " << device.name() << ": " << device.description() << '\n';
  } catch (const weft::error& failure) {
    std::cerr << failure.what() << '\n';
    // Any other bad setting is a mistake, which a skip would hide.
    if (!std::string_view(failure.what()).starts_with("weft: WEFT_DEVICE")) return 1;
    std::cerr << "skipped: the device is absent\n";
    return skipped;
  }
  return doctest::Context(argc, argv).run();
}
