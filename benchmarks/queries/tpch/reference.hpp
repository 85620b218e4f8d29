// The queries as plain loops, which judge weft and DuckDB alike.
#pragma once

#include "queries/workloads.hpp"

namespace bench {
answer reference(tpch_query<1> work);
answer reference(tpch_query<3> work);
answer reference(tpch_query<6> work);
answer reference(tpch_query<14> work);

/// Throws unless `got` has the figures that are known for the query at scale 1.
void expect_scale_one(int query, const answer& got);
}  // namespace bench
