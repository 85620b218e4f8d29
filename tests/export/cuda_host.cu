// A CUDA program that does not include weft, and is linked to the exported files.
#include <cuda_runtime.h>

#include "host.hpp"

extern "C" {
__global__ void scale(const float*, long long, float*, long long, float, int, int, int, unsigned*);
__global__ void fill_int(int*, int, int, long long, int, int, int, int);
__global__ void charge(host::parcel*, long long, float, int, int*, long long, int, int, int, int, int, unsigned*);
__device__ int collatz_steps(unsigned);

__device__ int with_tax(int price) { return price + price / 10; }
}

__global__ void count_steps(int* steps, unsigned first) { steps[threadIdx.x] = collatz_steps(first + threadIdx.x); }

namespace {
void check(cudaError_t status) { host::require(status == cudaSuccess, cudaGetErrorString(status)); }

template <class T>
struct device_array {
  T* data;
  std::size_t size;

  operator T*() const { return data; }
};

template <class Kernel>
struct launcher {
  Kernel* kernel;

  void operator()(host::launch shape, const auto&... arguments) const {
    kernel<<<shape.groups_x, dim3(shape.group_x, shape.group_y), shape.shared_bytes>>>(arguments...);
    check(cudaGetLastError());
  }
};

struct cuda_device {
  launcher<decltype(::scale)> scale{::scale};
  launcher<decltype(::fill_int)> fill_int{::fill_int};
  launcher<decltype(::charge)> charge{::charge};
  launcher<decltype(::count_steps)> count_steps{::count_steps};

  template <class T>
  static device_array<T> array(const std::vector<T>& elements) {
    device_array<T> made{nullptr, elements.size()};
    check(cudaMalloc(&made.data, made.size * sizeof(T)));
    check(cudaMemcpy(made.data, elements.data(), made.size * sizeof(T), cudaMemcpyHostToDevice));
    return made;
  }

  template <class T>
  static std::vector<T> read(device_array<T> source) {
    std::vector<T> elements(source.size);
    check(cudaMemcpy(elements.data(), source.data, source.size * sizeof(T), cudaMemcpyDeviceToHost));
    return elements;
  }
};
}  // namespace

int main() {
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    std::puts("skipped: the program was built and has started, but there is no GPU to run its kernels");
    return host::skipped;
  }
  cuda_device device;
  host::check(device);
}
