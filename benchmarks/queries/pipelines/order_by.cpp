#include <weft/weft.hpp>

#include "pipelines/placement.hpp"
#include "queries/pipelines/resident.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
constexpr auto sort = [](const auto& keys, const weft::device& device, auto& out) {
  weft::from(keys).on(device).order_by([](auto x) { return x; }).into(out);
};

outcome on_cpu(const key_sort& work) {
  sort(work.keys, cpu(), work.out);
  return outcome_of_spans(work.out);
}

entry<key_sort> on(const char* device) {
  return {device, "weft",
          [=](const key_sort& work) { return prepared<key_sort>{resident<std::int32_t>(device, work.keys, sort)}; }};
}

const entry<key_sort> sorts[]{{"weft", on_cpu}, on("opencl"), on("cuda")};
}  // namespace
}  // namespace bench
