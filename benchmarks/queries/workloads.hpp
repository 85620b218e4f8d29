// The queries' workloads. An implementation enters as in contender.hpp; one that cannot run here prepares no `run`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "contender.hpp"
#include "queries/answer.hpp"
#include "queries/tpch/tables.hpp"

namespace bench {
/// A query of TPC-H. peers/duckdb.cpp has each one's SQL, which gives the columns of its answer.
template <int Number>
struct tpch_query {
  static constexpr const char* name = "tpch";
  using result = outcome;

  const tpch::tables* tables;
};

/// Each key with the number of its rows and the sum of their values, in the order of the keys.
struct grouping {
  static constexpr const char* name = "group_by";
  using result = outcome;

  std::span<const std::int32_t> keys;
  std::span<const double> values;
};

/// The keys in ascending order. On the CPU they are written to `out`.
struct key_sort {
  static constexpr const char* name = "order_by/keys";
  using result = outcome;

  std::span<const std::int32_t> keys;
  std::span<std::int32_t> out;
};

/// The rows in the stable order of their keys. An implementation may lay them out as it likes beforehand.
struct payload_sort {
  static constexpr const char* name = "order_by/payload";
  using result = outcome;

  std::span<const std::int32_t> keys, payload;
  std::span<std::int32_t> out_keys, out_payload;
};

/// The running totals, each with its own row. On the CPU they are written to `out`.
template <class T>
struct scan {
  using total = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
  static constexpr const char* name = std::is_integral_v<T> ? "scan/int32" : "scan/float";
  static constexpr std::size_t bytes_per_row = sizeof(T) + sizeof(total);
  using result = outcome;

  std::span<const T> x;
  std::span<total> out;
};

/// The scan's baseline: `out = x`, with as many threads as weft has.
struct threaded_copy {
  static constexpr const char* name = "copy";
  static constexpr std::size_t bytes_per_row = 8;
  using result = outcome;

  std::span<const std::int32_t> x;
  std::span<std::int32_t> out;
};
}  // namespace bench
