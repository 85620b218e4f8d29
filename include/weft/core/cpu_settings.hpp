// Which instruction set and how many threads the CPU uses.
#pragma once

#include <weft/core/settings.hpp>

#include <atomic>
#include <cstdint>

// Highway 1.0.3 stops with an #error under -march=native on recent AVX-512 processors unless this is defined.
#if defined(__AVX512VBMI2__) && !defined(HWY_WANT_AVX3_DL)
#define HWY_WANT_AVX3_DL
#endif
#include <hwy/targets.h>

namespace weft::detail::cpu {
struct instruction_set {
  const char* name;
  std::int64_t highway_target;
};

/// From the narrowest up. A SIMD level is an index into this.
#if WEFT_X86
inline constexpr instruction_set instruction_sets[] = {
    {"baseline", HWY_SSE4}, {"avx2", HWY_AVX2}, {"avx512", HWY_AVX3}};
#else
inline constexpr instruction_set instruction_sets[] = {{"baseline", HWY_NEON}};
#endif

/// The number of levels that this processor runs. Every AArch64 processor has NEON.
inline unsigned supported_levels() {
  unsigned levels = WEFT_X86 ? 0 : 1;
  while (levels < std::size(instruction_sets) &&
         (hwy::SupportedTargets() & instruction_sets[levels].highway_target) != 0)
    ++levels;
  return levels;
}

WEFT_COLD inline unsigned simd_level_setting() {
  const std::string wanted = environment("WEFT_SIMD");
  const unsigned levels = supported_levels();
  if (levels == 0) fail("this processor lacks SSE4.2, AES or CLMUL, which the CPU device needs");
  if (wanted.empty()) return levels - 1;
  std::string expected = "one that this processor has:";
  for (unsigned level = 0; level < levels; ++level) {
    if (wanted == instruction_sets[level].name) return level;
    (expected += ' ') += instruction_sets[level].name;
  }
  bad_setting("WEFT_SIMD", wanted, expected);
}

WEFT_COLD inline unsigned threads_setting() {
  const std::string wanted = environment("WEFT_THREADS");
  if (wanted.empty()) return 0;
  const int threads = parse_count(wanted);
  if (threads < 1 || threads > 4096) bad_setting("WEFT_THREADS", wanted, "a whole number from 1 to 4096");
  return static_cast<unsigned>(threads);
}

/// The least work, in rows times `row_cost`, that is shared among threads. docs/performance.md has the measurement.
inline constexpr std::uint64_t default_parallel_work = 4 << 20;

struct configuration {
  std::atomic<unsigned> level = simd_level_setting();
  std::atomic<unsigned> threads = threads_setting();  ///< 0 for all that the caller's oneTBB arena has
  std::atomic<std::uint64_t> parallel_work = default_parallel_work;
};

/// Read from the environment at first use. Throws, each time, if a value is bad.
WEFT_SHARED inline configuration& settings() {
  static configuration instance;
  return instance;
}

inline std::string description() {
  const unsigned level = settings().level;
  return concat("this processor, with Highway's ", hwy::TargetName(instruction_sets[level].highway_target), " target");
}
}  // namespace weft::detail::cpu
