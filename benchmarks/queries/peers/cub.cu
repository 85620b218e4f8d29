// CUB, with the input and the output already on the GPU, and no allocation in the timed part.
#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <memory>
#include <stdexcept>

#include "queries/workloads.hpp"

namespace bench {
namespace {
void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T, class Result>
struct device_data {
  explicit device_data(std::span<const T> host) : x(host.data(), host.data() + host.size()), out(host.size()) {}

  thrust::device_vector<T> x;
  thrust::device_vector<Result> out;
  thrust::device_vector<char> scratch;
};

/// Times `algorithm(scratch, bytes, x, out, rows)`, having first asked it how many bytes it needs.
template <class Result, class T, class Algorithm>
std::function<outcome()> on_device(std::span<const T> host, Algorithm algorithm) {
  const auto data = std::make_shared<device_data<T, Result>>(host);
  const auto call = [algorithm, data](void* scratch, std::size_t bytes) {
    require(algorithm(scratch, bytes, data->x.data().get(), data->out.data().get(), static_cast<int>(data->x.size())));
    return bytes;
  };
  data->scratch.resize(call(nullptr, 0));
  return [call, data]() -> outcome {
    call(data->scratch.data().get(), data->scratch.size());
    require(cudaStreamSynchronize(nullptr));
    return [data] {
      std::vector<Result> fetched(data->out.size());
      thrust::copy(data->out.begin(), data->out.end(), fetched.data());
      return answer_of_columns(fetched);
    };
  };
}

prepared<key_sort> radix_sort(const key_sort& work) {
  return {on_device<std::int32_t>(
      work.keys, [](void* scratch, std::size_t& bytes, const std::int32_t* x, std::int32_t* out, int rows) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, x, out, rows);
      })};
}

/// The initial value makes CUB add in the type of the totals.
template <class T>
prepared<scan<T>> running_totals(const scan<T>& work) {
  using total = typename scan<T>::total;
  return {on_device<total>(work.x, [](void* scratch, std::size_t& bytes, const T* x, total* out, int rows) {
    return cub::DeviceScan::InclusiveScanInit(scratch, bytes, x, out, cuda::std::plus<>(), total{}, rows);
  })};
}

const entry<key_sort> sorting{"cuda", "cub", radix_sort};
const entry<scan<float>> floats{"cuda", "cub", running_totals<float>};
const entry<scan<std::int32_t>> integers{"cuda", "cub", running_totals<std::int32_t>};
}  // namespace
}  // namespace bench
