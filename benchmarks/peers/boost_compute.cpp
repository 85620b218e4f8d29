// Boost.Compute, with the data already on the device and the temporary array allocated beforehand.
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/algorithm/transform_reduce.hpp>
#include <boost/compute/closure.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <memory>

#include "contender.hpp"
#include "peers/opencl_queue.hpp"

namespace bench {
namespace {
using compute::lambda::_1;

struct device_data {
  explicit device_data(std::span<const float> host)
      : x(host.data(), host.data() + host.size(), queue), kept(host.size(), queue.get_context()) {}

  compute::command_queue queue = queue_beside_weft();
  compute::vector<float> x, kept;
};

prepared<filter_map_sum> composed(const filter_map_sum& work) {
  return {[work, data = std::make_shared<device_data>(work.x)] {
    auto& [queue, x, kept] = *data;
    const auto end = compute::copy_if(x.begin(), x.end(), kept.begin(), _1 > work.threshold, queue);
    compute::transform(kept.begin(), end, kept.begin(), _1 * work.factor, queue);
    float sum = 0;
    compute::reduce(kept.begin(), end, &sum, queue);
    return sum;
  }};
}

prepared<filter_map_sum> masked(const filter_map_sum& work) {
  return {[work, data = std::make_shared<device_data>(work.x)] {
    float threshold = work.threshold, factor = work.factor;
    BOOST_COMPUTE_CLOSURE(float, term, (float x), (threshold, factor), { return x > threshold ? x * factor : 0.0f; });
    float sum = 0;
    compute::transform_reduce(data->x.begin(), data->x.end(), &sum, term, compute::plus<float>(), data->queue);
    return sum;
  }};
}

const entry<filter_map_sum> sums[]{{"opencl", "composed", composed}, {"opencl", "masked", masked}};
}  // namespace
}  // namespace bench
