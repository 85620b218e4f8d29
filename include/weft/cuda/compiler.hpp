// Source to binary with NVRTC. Nothing here needs a GPU or its driver.
#pragma once

#include <weft/core/error.hpp>
#include <weft/cuda/libraries.hpp>
#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weft::detail::cuda {
inline void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) fail("NVRTC gave ", nvrtc().error_text(result));
}

struct architecture {
  int number = 0;           ///< 90 for compute capability 9.0
  bool is_virtual = false;  ///< PTX, which the driver finishes, and not a cubin

  friend bool operator==(const architecture&, const architecture&) = default;
};

/// What to build for a device of `capability`: its own code if NVRTC knows it, else the newest PTX that it can run.
/// Empty if the device is older than all that NVRTC knows.
inline std::optional<architecture> architecture_for(int capability) {
  int count = 0;
  check(nvrtc().architecture_count(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check(nvrtc().architectures(known.data()));  // in ascending order
  const auto newer = std::upper_bound(known.begin(), known.end(), capability);
  if (newer == known.begin()) return std::nullopt;
  const int nearest = *std::prev(newer);
  return architecture{nearest, nearest != capability};
}

inline std::string compiler_version() {
  int major = 0, minor = 0;
  check(nvrtc().version(&major, &minor));
  return concat("NVRTC ", major, ".", minor);
}

/// NVRTC keeps subnormals and rounds division and square root correctly unless told otherwise, but it contracts.
inline std::array<std::string, 2> compiler_options(const kernel_source& source, architecture target) {
  return {concat("--gpu-architecture=", target.is_virtual ? "compute_" : "sm_", target.number),
          source.fast_math ? "--fmad=true" : "--fmad=false"};
}

/// A cubin, or PTX with its closing null. The error for bad source carries the compiler's log. If `ptx` is given,
/// it gets that text in either case.
inline std::string compile(const kernel_source& source, architecture target, std::string* ptx = nullptr) {
  const std::string file = (source.entry.empty() ? "program" : source.entry) + ".cu";
  nvrtcProgram program = nullptr;
  check(nvrtc().create(&program, source.text.c_str(), file.c_str(), 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc().destroy)> owner(&program, nvrtc().destroy);
  const auto output = [&](auto get_size, auto get_bytes) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get_bytes(program, bytes.data()));
    return bytes;
  };

  const auto options = compiler_options(source, target);
  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  const nvrtcResult result = nvrtc().compile(program, static_cast<int>(words.size()), words.data());
  if (result != NVRTC_SUCCESS) {
    fail(source.label(), " did not build: NVRTC gave ", nvrtc().error_text(result), "\n",
         output(nvrtc().log_size, nvrtc().log).c_str());
  }
  if (ptx != nullptr) *ptx = output(nvrtc().ptx_size, nvrtc().ptx).c_str();
  return target.is_virtual ? output(nvrtc().ptx_size, nvrtc().ptx) : output(nvrtc().cubin_size, nvrtc().cubin);
}
}  // namespace weft::detail::cuda
