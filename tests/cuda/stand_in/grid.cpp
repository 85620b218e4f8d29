// Runs a grid: one block at a time, its threads as fibers. Blocks and warps go in an order that no kernel can rely on.
#include "grid.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <numeric>
#include <random>
#include <span>

#include "fiber.hpp"

extern "C" {
stand_in::coordinates threadIdx, blockIdx;  // NOLINT(readability-identifier-naming): CUDA's names
}

namespace stand_in {
namespace {
using weft::detail::concat;

enum class state { ready, at_shuffle, at_barrier, finished };

struct thread {
  fiber context;
  std::span<std::byte> stack;
  state now = state::finished;
  int place = 0;  ///< the line of its barrier, or the lane that it reads
  unsigned long long given = 0, received = 0;
};

std::array<thread, largest_block> threads;
fiber scheduler;
const grid* running = nullptr;
thread* current = nullptr;
fault* outcome = nullptr;

/// With an unreadable page below. The tops are staggered, or they would all compete for one set of the cache.
std::span<std::byte> make_stack(std::size_t index) {
  constexpr std::size_t size = 512 << 10;  // CUDA's limit on a thread's local memory
  constexpr std::size_t stagger = 320;     // five cache lines
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED || mprotect(start, static_cast<std::size_t>(getpagesize()), PROT_NONE) != 0)
    throw std::bad_alloc();
  return {static_cast<std::byte*>(start), size - index % warp_size * stagger};
}

void suspend(state reason) {
  current->now = reason;
  switch_fiber(current->context, scheduler);
}

void thread_main() {
  running->kernel->run(running->arguments.data());
  suspend(state::finished);
}

/// Returns false, for its caller to pass on.
bool report(cudaError_t code, const char* cause) {
  *outcome = {code,
              concat(cause, " in kernel ", running->kernel->name, ", block ", blockIdx.x, ", thread ", threadIdx.x)};
  return false;
}

/// Ends the running thread, which is never resumed.
void stop(cudaError_t code, const char* cause) {
  report(code, cause);
  suspend(state::finished);
}

void check_access(const void* address, std::size_t bytes) {
  const kernel_description& kernel = *running->kernel;
  const auto holds = [&](const region& place) { return place.holds(address, bytes); };
  if (holds({current->stack.data(), current->stack.size()}) ||
      holds({kernel.image_begin, static_cast<std::size_t>(kernel.image_end - kernel.image_begin)})) {
    return;
  }
  for (const region& array : running->arrays) {
    if (holds(array)) return;
  }
  stop(cudaErrorIllegalAddress, "an access outside the arrays");
}

/// Until each of its threads is finished or at a barrier. False after a fault.
bool run_warp(std::span<thread> warp) {
  while (true) {
    for (thread& lane : warp) {
      if (lane.now != state::ready) continue;
      current = &lane;
      threadIdx.x = static_cast<unsigned>(current - threads.data());
      switch_fiber(scheduler, lane.context);
      if (outcome->code != cudaSuccess) return false;
    }
    const auto shuffles = [](const thread& lane) { return lane.now == state::at_shuffle; };
    if (std::none_of(warp.begin(), warp.end(), shuffles)) return true;
    if (!std::all_of(warp.begin(), warp.end(), shuffles)) return report(cudaErrorLaunchFailure, "a divergent shuffle");
    for (thread& lane : warp) {
      const std::size_t source = static_cast<unsigned>(lane.place) % warp_size;
      if (source >= warp.size()) return report(cudaErrorLaunchFailure, "a shuffle from an absent lane");
      lane.received = warp[source].given;
      lane.now = state::ready;
    }
  }
}

bool run_block(std::span<thread> block, std::span<std::size_t> warps, std::minstd_rand& random) {
  std::fill(running->kernel->shared_begin, running->kernel->shared_end, static_cast<char>(garbage));
  for (thread& each : block) each.context.prepare(each.stack, thread_main);
  do {
    for (thread& each : block) each.now = state::ready;
    std::shuffle(warps.begin(), warps.end(), random);
    for (const std::size_t warp : warps) {
      const auto rest = block.subspan(warp * warp_size);
      if (!run_warp(rest.first(std::min<std::size_t>(rest.size(), warp_size)))) return false;
    }
    const auto agrees = [&](const thread& each) {
      return each.now == block[0].now && (each.now == state::finished || each.place == block[0].place);
    };
    if (!std::all_of(block.begin(), block.end(), agrees)) return report(cudaErrorLaunchFailure, "a divergent barrier");
  } while (block[0].now != state::finished);
  return true;
}
}  // namespace

fault run(const grid& work) {
  const weft::detail::ieee_mode mode;  // a GPU does not inherit the host's
  fault result;
  running = &work;
  outcome = &result;
  const auto block = std::span(threads).first(work.threads);
  for (std::size_t index = 0; index < block.size(); ++index) {
    if (block[index].stack.empty()) block[index].stack = make_stack(index);
  }

  std::vector<unsigned> blocks(work.blocks);
  std::vector<std::size_t> warps((work.threads + warp_size - 1) / warp_size);
  std::iota(blocks.begin(), blocks.end(), 0U);
  std::iota(warps.begin(), warps.end(), 0U);
  static std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure should repeat
  std::shuffle(blocks.begin(), blocks.end(), random);
  for (const unsigned index : blocks) {
    blockIdx.x = index;
    if (!run_block(block, warps, random)) break;
  }
  running = nullptr;
  outcome = nullptr;
  return result;
}

// What kernels call.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for the wrapped hooks of the sanitizers
extern "C" {
void stand_in_barrier(int line) {
  current->place = line;
  suspend(state::at_barrier);
}

unsigned long long stand_in_shuffle(unsigned mask, unsigned long long value, int lane) {
  if (mask != ~0U) stop(cudaErrorNotSupported, "a shuffle of a part of a warp, which the stand-in lacks,");
  current->given = value;
  current->place = lane;
  suspend(state::at_shuffle);
  return current->received;
}

#define STAND_IN_CHECK(size)                                                          \
  void __wrap___tsan_read##size(const void* address) { check_access(address, size); } \
  void __wrap___tsan_write##size(const void* address) { check_access(address, size); }
STAND_IN_CHECK(1)
STAND_IN_CHECK(2)
STAND_IN_CHECK(4)
STAND_IN_CHECK(8)
STAND_IN_CHECK(16)
void __wrap___tsan_read_range(const void* address, std::size_t size) { check_access(address, size); }
void __wrap___tsan_write_range(const void* address, std::size_t size) { check_access(address, size); }
void __wrap___tsan_init() {}
void __wrap___ubsan_handle_type_mismatch_v1() { stop(cudaErrorMisalignedAddress, "a misaligned access"); }
void __wrap___ubsan_handle_out_of_bounds() {
  stop(cudaErrorIllegalAddress, "an index outside a shared or local array");
}
}
// NOLINTEND(bugprone-reserved-identifier)
}  // namespace stand_in
