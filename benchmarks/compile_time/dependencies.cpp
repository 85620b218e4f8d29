// The least that a file with a pipeline could cost: what weft includes, with Highway for as many targets, and no weft.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <boost/hana/basic_tuple.hpp>
#include <charconv>
#include <cmath>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#define HWY_DISABLED_TARGETS ~(HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON | HWY_EMU128 | HWY_SCALAR)
#define HWY_TARGET_INCLUDE "hwy/highway.h"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
