#include <weft/weft.hpp>

#include "pipelines/placement.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
outcome sort_rows(const payload_sort& work) {
  weft::from(work.keys, work.payload)
      .on(cpu())
      .order_by([](auto key, auto) { return key; })
      .into(work.out_keys, work.out_payload);
  return outcome_of_spans(work.out_keys, work.out_payload);
}

const entry<payload_sort> sorts{"weft", sort_rows};
}  // namespace
}  // namespace bench
