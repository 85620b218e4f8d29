// Pipelines, kernels, algorithms, rings, buffers, queues, graphs and the CPU. For other devices, also include
// <weft/cuda.hpp>, <weft/opencl.hpp> or <weft/vulkan.hpp> in any one source file.
#pragma once

#include <weft/algorithm.hpp>
#include <weft/graph/graph.hpp>
#include <weft/kernel/atomic.hpp>
#include <weft/kernel/device_function.hpp>
#include <weft/kernel/export.hpp>
#include <weft/kernel/fold.hpp>
#include <weft/kernel/kernel.hpp>
#include <weft/kernel/vectors/matrices.hpp>
#include <weft/program.hpp>
#include <weft/query.hpp>
#include <weft/queue/queue.hpp>
#include <weft/ring/ring_kernel.hpp>
#include <weft/validate.hpp>
