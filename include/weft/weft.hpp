// Pipelines, expressions, buffers and the CPU. For other devices, also include <weft/opencl.hpp> or <weft/cuda.hpp>
// in any one source file.
#pragma once

#include <weft/query.hpp>
