#include <weft/weft.hpp>

#include "pipelines/placement.hpp"
#include "queries/pipelines/resident.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
constexpr auto running_totals = [](const auto& x, const weft::device& device, auto& out) {
  weft::from(x).on(device).inclusive_scan().into(out);
};

template <class T>
outcome on_cpu(const scan<T>& work) {
  running_totals(work.x, cpu(), work.out);
  return outcome_of_spans(work.out);
}

template <class T>
entry<scan<T>> on(const char* device) {
  return {device, "weft", [=](const scan<T>& work) {
            return prepared<scan<T>>{resident<typename scan<T>::total>(device, work.x, running_totals)};
          }};
}

const entry<scan<float>> floats[]{{"weft", on_cpu<float>}, on<float>("opencl"), on<float>("cuda")};
const entry<scan<std::int32_t>> integers[]{
    {"weft", on_cpu<std::int32_t>}, on<std::int32_t>("opencl"), on<std::int32_t>("cuda")};
}  // namespace
}  // namespace bench
