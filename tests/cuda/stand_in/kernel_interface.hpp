// What passes between the stand-in runtime and a kernel built for it. Kernels include this, so it includes nothing.
#pragma once

namespace stand_in {
struct coordinates {
  unsigned x, y, z;
};

struct parameter {
  unsigned size;
  bool is_pointer;
};

enum class warp_call { wait, shuffle, ballot };

/// A built source exports one for each kernel, and an empty one, as `stand_in_kernels`.
struct kernel_description {
  const char* name;
  unsigned largest_block;
  unsigned fixed_shared_bytes;  ///< on a GPU; the host pads more
  const parameter* parameters;
  unsigned parameter_count;
  void (*run)(const void* const* arguments);
  char *shared_begin, *shared_end;
  const char *image_begin, *image_end;  ///< its constants and its shared memory
};
}  // namespace stand_in

extern "C" {
/// Waits for the whole block, which must arrive at the same `place`.
void stand_in_barrier(int place);
/// Waits for the threads of the warp that have not returned, which must make the same call on the same `line`.
/// A shuffle gives the `value` of `lane`, within a part of `width` lanes. A ballot gives a bit for each true `value`.
unsigned long long stand_in_meet(stand_in::warp_call call, int line, unsigned mask, unsigned long long value = 0,
                                 int lane = 0, int width = 1);
/// Comes before each atomic. Returns whether `address` is in shared memory.
bool stand_in_begin_atomic(const void* address);
long long stand_in_clock();
/// Lets the block's other threads run.
void stand_in_sleep(unsigned nanoseconds);
}
