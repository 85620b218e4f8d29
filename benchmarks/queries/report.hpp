#pragma once

#include "harness/results.hpp"

namespace bench {
/// Prints each table for which something was measured, and then every target with its verdict.
void print_query_report(const results& measured);
}  // namespace bench
