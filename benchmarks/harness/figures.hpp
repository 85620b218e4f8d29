// The ratios that both the tables and the targets use. Each is a NaN if a time that it needs was not measured.
#pragma once

#include <array>
#include <cmath>
#include <string>

#include "harness/results.hpp"
#include "harness/suite.hpp"
#include "workloads.hpp"

namespace bench {
struct compared_workload {
  const char* name;
  const char* title;
  const char* baseline;  ///< the plain workload whose bandwidth it should reach; null if arithmetic bounds it
};

inline constexpr std::array<compared_workload, 6> compared_workloads{{
    {filter_map_sum::name, "filter-map-sum", plain_read::name},
    {filter_into::name, "filter into an array", plain_copy::name},
    {triad::name, "triad", plain_copy::name},
    {aggregates::name, "int16 aggregates", plain_read::name},
    {q6::name, "Q6 filter", plain_read::name},
    {black_scholes::name, "Black-Scholes, `fast_math`", nullptr},
}};

inline constexpr std::array cpu_peers{"loop", "eigen", "range_v3", "ispc"};

/// The speed of `ours` on one thread, relative to the fastest peer's.
inline double lead(const results& measured, const char* workload, footprint size, const char* ours = "weft") {
  double fastest = unmeasured;
  for (const char* peer : cpu_peers)
    fastest = std::fmin(fastest, measured.seconds(path("cpu", workload, size.name, peer)));
  return fastest / measured.seconds(path("cpu", workload, size.name, ours));
}

inline double mean_lead(const results& measured, footprint size) {
  double product = 1;
  for (const compared_workload& each : compared_workloads) product *= lead(measured, each.name, size);
  return std::pow(product, 1.0 / compared_workloads.size());
}

inline double device_lead(const results& measured, const char* device, const char* workload, const char* peer,
                          footprint size = out_of_cache()) {
  return measured.seconds(path(device, workload, size.name, peer)) /
         measured.seconds(path(device, workload, size.name, "weft"));
}

/// Bytes a second out of cache, for one library or for the fastest.
inline double bandwidth(const results& measured, const char* device, const char* workload,
                        const char* library = nullptr) {
  const footprint size = out_of_cache(device);
  const std::string all = path(device, workload, size.name);
  return static_cast<double>(size.bytes) / measured.seconds(library != nullptr ? path(all, library) : all);
}

inline double bandwidth_share(const results& measured, const char* device, const char* workload, const char* baseline) {
  return baseline == nullptr ? unmeasured
                             : bandwidth(measured, device, workload, "weft") / bandwidth(measured, device, baseline);
}

inline double thread_gain(const results& measured, const char* workload, std::size_t rows, const char* mode) {
  return measured.seconds(path("threads", workload, rows, "one")) /
         measured.seconds(path("threads", workload, rows, mode));
}

inline double extra_bytes(const results& measured, std::size_t rows) {
  return measured.counter(path("extra_memory", rows), "bytes");
}

inline double first_compile_seconds(const results& measured) { return measured.seconds("compile_time/one_pipeline"); }

inline double further_compile_seconds(const results& measured) {
  return (measured.seconds("compile_time/six_pipelines") - first_compile_seconds(measured)) / (6 - 1);
}
}  // namespace bench
