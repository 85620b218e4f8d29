// Boost.Compute, with the input and the output already on the device.
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/container/vector.hpp>
#include <memory>

#include "peers/opencl_queue.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
/// Times `algorithm(x, out, queue)`, to the end of the work that it enqueues.
template <class Result, class T>
std::function<outcome()> on_device(std::span<const T> host, auto algorithm) {
  struct device_data {
    explicit device_data(std::span<const T> host)
        : x(host.data(), host.data() + host.size(), queue), out(host.size(), queue.get_context()) {}

    compute::command_queue queue = queue_beside_weft();
    compute::vector<T> x;
    compute::vector<Result> out;
  };
  return [algorithm, data = std::make_shared<device_data>(host)]() -> outcome {
    algorithm(data->x, data->out, data->queue);
    data->queue.finish();
    return [data] {
      std::vector<Result> fetched(data->out.size());
      compute::copy(data->out.begin(), data->out.end(), fetched.begin(), data->queue);
      return answer_of_columns(fetched);
    };
  };
}

prepared<key_sort> sort(const key_sort& work) {
  return {on_device<std::int32_t>(work.keys, [](auto& x, auto& out, compute::command_queue& queue) {
    compute::copy(x.begin(), x.end(), out.begin(), queue);
    compute::sort(out.begin(), out.end(), queue);
  })};
}

template <class T>
prepared<scan<T>> running_totals(const scan<T>& work) {
  return {on_device<typename scan<T>::total>(work.x, [](auto& x, auto& out, compute::command_queue& queue) {
    compute::inclusive_scan(x.begin(), x.end(), out.begin(), queue);
  })};
}

const entry<key_sort> sorting{"opencl", "boost_compute", sort};
const entry<scan<float>> floats{"opencl", "boost_compute", running_totals<float>};
const entry<scan<std::int32_t>> integers{"opencl", "boost_compute", running_totals<std::int32_t>};
}  // namespace
}  // namespace bench
