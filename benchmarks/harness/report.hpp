#pragma once

#include "harness/results.hpp"

namespace bench {
/// Prints each table for which something was measured.
void print_tables(const results& measured);

/// Prints the best time of every benchmark, each peer's slower variants included.
void print_times(const results& measured);

/// Prints every target with its figure, and whether it is met.
void print_targets(const results& measured);
}  // namespace bench
