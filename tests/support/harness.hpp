// Runs one test body on the default device and, if that is the CPU, on every SIMD level and with several thread counts.
#pragma once

#include <doctest/doctest.h>
#include <weft/core/cpu_settings.hpp>
#include <weft/runtime/device.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace tests {
/// It reads only the environment, so a decorator can ask before `main`.
inline bool is_run_on(std::string_view backend) {
  const std::string name = weft::detail::environment("WEFT_DEVICE");
  return name.empty() ? backend == "cpu" : name.starts_with(backend);
}

/// Decorates a test that is about the CPU, or about no device.
inline doctest::skip cpu_only() { return {!is_run_on("cpu")}; }

/// Decorates a test of what only a driver does.
inline doctest::skip drivers_only() { return {is_run_on("cpu")}; }

/// Decorates a test that is too slow for an emulator or a sanitizer.
inline doctest::test_suite large() { return {"large"}; }

inline bool says(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline bool is_oclgrind() { return says(weft::default_device().description(), "Oclgrind"); }

/// Whether the default device watches each access, and so is hundreds of times slower than hardware.
inline bool is_simulated() { return is_oclgrind() || says(weft::default_device().description(), "Stand-in"); }

/// An odd length that fills several of the CPU's chunks, or several of a device's groups.
inline std::size_t many_rows() { return is_oclgrind() ? 4'999 : is_simulated() ? 70'001 : 200'003; }

/// Every length that ends a vector, a step or a tile in its own way. A simulator gets those around powers of two.
inline std::vector<std::size_t> short_lengths() {
  if (is_simulated()) return {0, 1, 2, 3, 15, 16, 17, 31, 32, 33, 127, 129, 255, 256, 257, 300};
  std::vector<std::size_t> lengths(301);
  std::iota(lengths.begin(), lengths.end(), 0);
  return lengths;
}

/// Puts the CPU's settings back as it found them.
class cpu_settings_scope {
 public:
  cpu_settings_scope() = default;
  cpu_settings_scope(const cpu_settings_scope&) = delete;
  cpu_settings_scope& operator=(const cpu_settings_scope&) = delete;
  ~cpu_settings_scope() {
    settings.level = level_;
    settings.threads = threads_;
    settings.parallel_work = parallel_work_;
  }

  weft::detail::cpu::configuration& settings = weft::detail::cpu::settings();

 private:
  unsigned level_ = settings.level;
  unsigned threads_ = settings.threads;
  std::uint64_t parallel_work_ = settings.parallel_work;
};

/// Calls `body` once for each SIMD level that this processor has; on another device, once.
inline void on_each_level(const std::function<void()>& body) {
  const cpu_settings_scope scope;
  for (unsigned level = 0; level < (is_run_on("cpu") ? weft::detail::cpu::supported_levels() : 1); ++level) {
    INFO("SIMD level ", level);
    scope.settings.level = level;
    body();
  }
}

/// Calls `body` with 1, 2 and 5 threads, which share even the least work; on another device, once.
inline void on_each_thread_count(const std::function<void()>& body) {
  const cpu_settings_scope scope;
  scope.settings.parallel_work = 0;
  for (const unsigned threads : {1U, 2U, 5U}) {
    INFO("threads: ", threads);
    scope.settings.threads = threads;
    body();
    if (!is_run_on("cpu")) return;
  }
}

inline void on_each_schedule(const std::function<void()>& body) {
  on_each_level([&] { on_each_thread_count(body); });
}

/// Empty if `action` throws a `weft::error` that says each of `parts`; else what happened instead.
inline std::string unless_refused(const std::function<void()>& action, std::initializer_list<std::string> parts) {
  try {
    action();
  } catch (const weft::error& failure) {
    for (const std::string& part : parts)
      if (!says(failure.what(), part)) return '"' + part + "\" is not in: " + failure.what();
    return {};
  }
  return "nothing was thrown";
}
}  // namespace tests

/// Checks that `expression` throws a `weft::error` whose message has each of the strings that follow.
#define CHECK_REFUSED(expression, ...) \
  CHECK(::tests::unless_refused([&] { static_cast<void>(expression); }, {__VA_ARGS__}) == std::string())
