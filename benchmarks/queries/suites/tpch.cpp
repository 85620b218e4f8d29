#include <optional>

#include "queries/suites/suites.hpp"
#include "queries/tpch/reference.hpp"

namespace bench {
namespace {
/// Sums of millions of doubles differ in their last digits with the order of adding. Keys and counts are far too small
/// for this to hide a difference of one.
constexpr double relative_tolerance = 1e-9;

template <int Number>
void run_query(runner& run, const std::filesystem::path& folder, std::optional<tpch::tables>& tables) {
  const auto comparisons = run.wanted("cpu/tpch/q" + std::to_string(Number), {one_thread, all_threads});
  if (comparisons.empty()) return;
  if (!tables) tables = run.check_only() ? tpch::sample_tables() : tpch::read_tables(folder);

  const tpch_query<Number> work{&*tables};
  const expectation expected{reference(work), &tables->storage, relative_tolerance};
  if (!run.check_only()) expect_scale_one(Number, expected.wanted);
  for (const comparison& each : comparisons) run.compare(each, [&] { return trials_of("cpu", work, expected); });
}
}  // namespace

void run_tpch(runner& run, const std::filesystem::path& folder) {
  std::optional<tpch::tables> tables;
  run_query<1>(run, folder, tables);
  run_query<3>(run, folder, tables);
  run_query<6>(run, folder, tables);
  run_query<14>(run, folder, tables);
}
}  // namespace bench
