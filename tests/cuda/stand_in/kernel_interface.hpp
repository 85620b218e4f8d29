// What passes between the stand-in runtime and a kernel built for it. Kernels include this, so it includes nothing.
#pragma once

namespace stand_in {
struct coordinates {
  unsigned x;
};

struct parameter {
  unsigned size;
  bool is_pointer;
};

/// Each built kernel exports one of these as `stand_in_kernel`.
struct kernel_description {
  const char* name;
  unsigned largest_block;
  const parameter* parameters;
  unsigned parameter_count;
  void (*run)(const unsigned long long* arguments);
  char *shared_begin, *shared_end;
  const char *image_begin, *image_end;  ///< its constants and its shared memory
};
}  // namespace stand_in

extern "C" {
/// Waits for the whole block, which must arrive at the same `line`.
void stand_in_barrier(int line);
/// Waits for the whole warp, and returns the `value` that `lane` gave.
unsigned long long stand_in_shuffle(unsigned mask, unsigned long long value, int lane);
}
