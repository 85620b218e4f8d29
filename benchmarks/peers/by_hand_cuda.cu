#include <map>
#include <stdexcept>
#include <vector>

#include "peers/by_hand.hpp"

namespace hand {
using uchar = unsigned char;
using uint = unsigned;

#define KERNEL __global__
#define GLOBAL
#define LOCAL __shared__
#define barrier(fence) __syncthreads()
#define atomic_add atomicAdd
#define rsqrt rsqrtf
#define get_local_id(d) ((d) == 0 ? threadIdx.x : threadIdx.y)
#define get_group_id(d) ((d) == 0 ? blockIdx.x : blockIdx.y)
#define get_global_id(d) (get_group_id(d) * ((d) == 0 ? blockDim.x : blockDim.y) + get_local_id(d))
#include "peers/by_hand.cl"
}  // namespace hand

namespace bench {
namespace {
void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class cuda_device {
 public:
  template <class T>
  void* upload(std::span<T> host) {
    void* made = nullptr;
    require(cudaMalloc(&made, host.size_bytes()));
    arrays_.emplace_back(made, cudaFree);
    require(cudaMemcpy(made, host.data(), host.size_bytes(), cudaMemcpyHostToDevice));
    return made;
  }

  template <class T>
  static void download(const void* array, std::span<T> host) {
    require(cudaMemcpy(host.data(), array, host.size_bytes(), cudaMemcpyDeviceToHost));
  }

  template <class... Arguments>
  static std::function<void()> bind(const char* name, const hand_shape& shape, Arguments... arguments) {
#define NAMED(kernel) {#kernel, reinterpret_cast<const void*>(hand::kernel)}
    static const std::map<std::string, const void*> kernels{
        NAMED(vector_add), NAMED(histogram), NAMED(matrix_multiply), NAMED(n_body), NAMED(mandelbrot), NAMED(blur)};
    return [=, kernel = kernels.at(name)]() mutable {
      void* addresses[] = {&arguments...};
      require(cudaLaunchKernel(kernel, dim3(shape.groups(0), shape.groups(1)), dim3(shape.group[0], shape.group[1]),
                               addresses));
      require(cudaDeviceSynchronize());
    };
  }

 private:
  std::vector<std::shared_ptr<void>> arrays_;
};

const by_hand<cuda_device> entries("cuda");
}  // namespace
}  // namespace bench
