#pragma once

namespace weft {
/// Which of weft's rules a device can keep.
struct device_capabilities {
  bool double_precision = true;  ///< It has `double`. Without it, work that uses one throws.
  bool exact_division = true;    ///< It rounds float division and square root correctly.
  bool subnormals = true;        ///< It keeps subnormal floats instead of flushing them to zero.
};

/// A language that weft generates source in.
enum class dialect { cuda, opencl };
}  // namespace weft
