// All that is particular to one compiler, processor or operating system: GCC and Clang, x86-64 and AArch64, POSIX.
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <span>
#include <string>

/// Marks process-wide state, so that shared libraries built with hidden visibility still share it.
#define WEFT_SHARED __attribute__((visibility("default")))
#define WEFT_INLINE inline __attribute__((always_inline))
/// For a function of a few instructions that is called for each step of a loop. Clang inlines it anyway, but simplifies
/// it first only if it is not forced to, and its time grows with the square of what it has not simplified.
#ifdef __clang__
#define WEFT_TINY inline
#else
#define WEFT_TINY WEFT_INLINE
#endif
#define WEFT_OUTLINE __attribute__((noinline))
#define WEFT_FLATTEN __attribute__((flatten))
#define WEFT_COLD __attribute__((cold, noinline))
#define WEFT_PREFETCH(address) __builtin_prefetch(address)
#define WEFT_PREFETCH_FAR(address) __builtin_prefetch(address, 0, 2)

#if defined(__x86_64__)
#define WEFT_X86 1
#define WEFT_VECTOR_REGISTER "+v"
#define WEFT_SPIN_PAUSE "pause"
#elif defined(__aarch64__)
#define WEFT_X86 0
#define WEFT_VECTOR_REGISTER "+w"
#define WEFT_SPIN_PAUSE "yield"
#else
#error "weft runs on x86-64 and AArch64."
#endif

// Every target has the same source, so a linter is given only the first.
#if WEFT_X86 && !defined(__clang_analyzer__)
#define WEFT_AVX_TARGETS 1
#else
#define WEFT_AVX_TARGETS 0
#endif

/// Hides a vector's origin from the optimiser. GCC fuses a multiply and an add whatever the intrinsics say.
#define WEFT_OPAQUE(vector) __asm__("" : WEFT_VECTOR_REGISTER(vector))
#define WEFT_OPAQUE_MASK(mask) __asm__("" : "+k"(mask))
#define WEFT_OPAQUE_WORD(word) __asm__("" : "+r"(word))
#define WEFT_OPAQUE_BOTH(vector, word) __asm__("" : WEFT_VECTOR_REGISTER(vector), "+r"(word))

// The linker keeps one copy of an inline function, whichever file's flags built it. So code that computes sits in an
// inline namespace, WEFT_BUILD, whose name spells the flags that change its results or the processors it runs on.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || __FINITE_MATH_ONLY__
#define WEFT_LOOSE_FLOATS 1
#define WEFT_BUILD_FLOATS loose
#else
#define WEFT_LOOSE_FLOATS 0
#define WEFT_BUILD_FLOATS ieee
#endif

#if defined(__AVX512FP16__)
#define WEFT_BUILD_VECTORS avx512fp16
#elif defined(__AVX512VBMI__)
#define WEFT_BUILD_VECTORS avx512vbmi
#elif defined(__AVX512F__)
#define WEFT_BUILD_VECTORS avx512
#elif defined(__AVX2__)
#define WEFT_BUILD_VECTORS avx2
#elif defined(__AVX__)
#define WEFT_BUILD_VECTORS avx
#elif defined(__ARM_FEATURE_SVE2)
#define WEFT_BUILD_VECTORS sve2
#elif defined(__ARM_FEATURE_SVE)
#define WEFT_BUILD_VECTORS sve
#else
#define WEFT_BUILD_VECTORS plain
#endif

#if defined(__FMA__) || defined(__BMI__) || defined(__ARM_FEATURE_DOTPROD)
#define WEFT_BUILD_EXTRAS extended
#else
#define WEFT_BUILD_EXTRAS basic
#endif

#define WEFT_JOIN_TOKENS(a, b, c) a##_##b##_##c
#define WEFT_JOIN(a, b, c) WEFT_JOIN_TOKENS(a, b, c)
#define WEFT_BUILD WEFT_JOIN(WEFT_BUILD_FLOATS, WEFT_BUILD_VECTORS, WEFT_BUILD_EXTRAS)

namespace weft::detail {
inline namespace WEFT_BUILD {
/// As a template argument, gives a function outside WEFT_BUILD one copy for each set of flags.
struct this_build {};
}  // namespace WEFT_BUILD

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

/// While it lives, this thread rounds to nearest, keeps subnormals and masks floating-point traps.
class ieee_mode {
 public:
  ieee_mode() {
    if (differs()) set(wanted);
  }
  ~ieee_mode() {
    if (differs()) set(saved_);
  }
  ieee_mode(const ieee_mode&) = delete;
  ieee_mode& operator=(const ieee_mode&) = delete;

  /// Has `result` computed by now. The compiler does not know that arithmetic depends on the mode.
  template <class T>
  void settle(T& result) const {
    __asm__ volatile("" : "+m"(result));
  }

 private:
#if WEFT_X86
  using word = std::uint32_t;
  static constexpr word controls = 0xffc0, wanted = 0x1f80;  // MXCSR
  static word get() { return __builtin_ia32_stmxcsr(); }
  static void set(word mode) { __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
#else
  using word = std::uint64_t;
  static constexpr word controls = ~word{0}, wanted = 0;  // FPCR
  static word get() {
    word mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void set(word mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#endif
  [[nodiscard]] bool differs() const { return (saved_ & controls) != wanted; }

  word saved_ = get();
};

inline std::uint64_t monotonic_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<std::uint64_t>(now.tv_sec * 1'000'000'000 + now.tv_nsec);
}

/// Intel's cores, unlike AMD's, lose much time to a store whose line is not in the first-level cache.
WEFT_INLINE bool is_intel() {
#if WEFT_X86
  return __builtin_cpu_is("intel");
#else
  return false;
#endif
}

/// Tells the processor that this thread is spinning.
inline void spin_pause() { __asm__ volatile(WEFT_SPIN_PAUSE); }

/// Asks for sole use of some cache lines, which need not exist. For x86, compilers make a read of `__builtin_prefetch`
/// unless they are told the processor, though all of 64 bits take this instruction.
inline void prefetch_to_write(const void* start, std::size_t bytes) {
  constexpr std::uintptr_t line = 64;
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  for (std::uintptr_t place = first / line * line; place < first + bytes; place += line)
#if WEFT_X86
    __asm__ volatile("prefetchw (%0)" : : "r"(place));
#else
    __asm__ volatile("prfm pstl1keep, [%0]" : : "r"(place));
#endif
}

/// For less than a second.
inline void sleep_for(std::uint32_t nanoseconds) {
  const timespec length{0, nanoseconds};
  nanosleep(&length, nullptr);
}

/// The large pages that lie wholly in a block.
inline std::span<char> large_pages_in(void* block, std::size_t bytes) {
  constexpr std::size_t page = 2 << 20;
  const std::size_t lead = (0 - reinterpret_cast<std::uintptr_t>(block)) % page;
  if (bytes < lead + page) return {};
  return {static_cast<char*>(block) + lead, (bytes - lead) / page * page};
}

inline void advise(void* block, std::size_t bytes, int advice) {
  if (const std::span<char> pages = large_pages_in(block, bytes); !pages.empty())
    madvise(pages.data(), pages.size(), advice);
}

/// Touching fresh memory 4 KiB at a time takes longer than most passes over it.
inline void prefer_large_pages(void* block, std::size_t bytes) { advise(block, bytes, MADV_HUGEPAGE); }

/// Lets the system take each page of a block that has not been written again by the time that it needs one.
inline void lend_pages(void* block, std::size_t bytes) { advise(block, bytes, MADV_FREE); }

/// Zeroes a block. Its large pages go back to the system instead, which gives zeros if they are ever touched.
inline void clear_pages(void* block, std::size_t bytes) {
  const std::span<char> pages = large_pages_in(block, bytes);
  char* const start = static_cast<char*>(block);
  if (pages.empty() || madvise(pages.data(), pages.size(), MADV_DONTNEED) != 0) {
    std::memset(block, 0, bytes);
    return;
  }
  const auto lead = static_cast<std::size_t>(pages.data() - start);
  std::memset(start, 0, lead);
  std::memset(start + lead + pages.size(), 0, bytes - lead - pages.size());
}

inline std::size_t physical_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

/// Has `before` called at each later fork, and `after` in both processes.
inline void around_fork(void (*before)(), void (*after)()) { pthread_atfork(before, after, after); }

/// Has `handler` called in the child of each later fork.
inline void on_fork_in_child(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

/// Loads `lib<name>.so.<version>` for good, from the system's search path or else from `folder`. Null if it is absent.
inline void* load_library(const std::string& name, const std::string& version, const std::string& folder) {
  const std::string file = "lib" + name + ".so." + version;
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr || folder.empty()) return library;
  return dlopen((folder + '/' + file).c_str(), RTLD_NOW | RTLD_LOCAL);
}

inline void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

/// The value of an environment variable; empty if it is not set.
inline std::string environment(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? text : "";
}

/// Where this user's programs keep disposable files; empty if there is no such place.
inline std::string user_cache_folder() {
  if (auto folder = environment("XDG_CACHE_HOME"); !folder.empty()) return folder;
  const auto home = environment("HOME");
  return home.empty() ? home : home + "/.cache";
}
}  // namespace weft::detail
