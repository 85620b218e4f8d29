// Thrust and CUB, with the data already on the GPU and no allocation in the timed part. As weft's calls do, each run
// ends with its result on the host.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/device_memory_resource.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/reduce.h>
#include <thrust/transform_reduce.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <memory>
#include <stdexcept>

#include "contender.hpp"

namespace bench {
namespace {
void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct above {
  float threshold;
  __host__ __device__ bool operator()(float x) const { return x > threshold; }
};

struct scaled_or_zero {
  float threshold, factor;
  __host__ __device__ float operator()(float x) const { return x > threshold ? x * factor : 0.0f; }
};

struct device_data {
  device_data(std::span<const float> host, std::size_t output_rows)
      : x(host.data(), host.data() + host.size()), out(output_rows) {}

  /// Takes Thrust's temporary storage from a pool; its default calls cudaMalloc and cudaFree in every algorithm.
  auto policy() { return thrust::cuda::par_nosync(allocator); }

  /// Calls a CUB algorithm as `algorithm(scratch, bytes)`, having first asked it for the size if that is not yet known.
  template <class Algorithm>
  void run_cub(Algorithm algorithm) {
    std::size_t bytes = scratch.size();
    if (bytes == 0) {
      require(algorithm(nullptr, bytes));
      scratch.resize(bytes);
    }
    require(algorithm(scratch.data().get(), bytes));
  }

  void download(std::span<float> host) const { thrust::copy(out.begin(), out.end(), host.data()); }
  int rows() const { return static_cast<int>(x.size()); }

  using pool_type = thrust::mr::disjoint_unsynchronized_pool_resource<thrust::device_memory_resource,
                                                                      thrust::mr::new_delete_resource>;
  thrust::device_vector<float> x, out;
  thrust::device_vector<int> count = thrust::device_vector<int>(1);
  thrust::device_vector<char> scratch;
  pool_type pool;
  thrust::mr::allocator<char, pool_type> allocator{&pool};
};

/// One copy, where a device reference would make two calls.
template <class T>
T first_of(const thrust::device_vector<T>& values) {
  T value{};
  require(cudaMemcpy(&value, values.data().get(), sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

prepared<filter_map_sum> thrust_composed(const filter_map_sum& work) {
  return {[work, data = std::make_shared<device_data>(work.x, work.x.size())] {
    const auto end =
        thrust::copy_if(data->policy(), data->x.begin(), data->x.end(), data->out.begin(), above{work.threshold});
    return thrust::reduce(data->policy(), data->out.begin(), end) * work.factor;
  }};
}

prepared<filter_map_sum> thrust_masked(const filter_map_sum& work) {
  return {[work, data = std::make_shared<device_data>(work.x, 0)] {
    return thrust::transform_reduce(data->policy(), data->x.begin(), data->x.end(),
                                    scaled_or_zero{work.threshold, work.factor}, 0.0f, cuda::std::plus<float>());
  }};
}

prepared<filter_map_sum> cub_masked(const filter_map_sum& work) {
  return {[work, data = std::make_shared<device_data>(work.x, 1)] {
    data->run_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::TransformReduce(scratch, bytes, data->x.data().get(), data->out.data().get(),
                                                data->rows(), cuda::std::plus<float>(),
                                                scaled_or_zero{work.threshold, work.factor}, 0.0f);
    });
    return first_of(data->out);
  }};
}

prepared<filter_into> cub_select(const filter_into& work) {
  const auto data = std::make_shared<device_data>(work.x, work.out.size());
  const auto run = [work, data] {
    data->run_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSelect::If(scratch, bytes, data->x.data().get(), data->out.data().get(),
                                   data->count.data().get(), data->rows(), above{work.threshold});
    });
    return static_cast<std::size_t>(first_of(data->count));
  };
  return {run, [work, data] { data->download(work.out); }};
}

prepared<plain_copy> device_copy(const plain_copy& work) {
  const auto data = std::make_shared<device_data>(work.x, work.out.size());
  const auto run = [work, data] {
    require(
        cudaMemcpyAsync(data->out.data().get(), data->x.data().get(), work.x.size_bytes(), cudaMemcpyDeviceToDevice));
    require(cudaStreamSynchronize(nullptr));
    return nothing{};
  };
  return {run, [work, data] { data->download(work.out); }};
}

const entry<filter_map_sum> sums[]{{"cuda", "composed", thrust_composed},
                                   {"cuda", "masked/thrust", thrust_masked},
                                   {"cuda", "masked/cub", cub_masked}};
const entry<filter_into> filter{"cuda", "cub", cub_select};
const entry<plain_copy> copying{"cuda", "memcpy", device_copy};
}  // namespace
}  // namespace bench
