#include <algorithm>

#include "algorithms/peers.hpp"
#include "algorithms/suite.hpp"
#include "harness/machine.hpp"

#ifdef WEFT_BENCHMARK_CLBLAST
#include <weft/opencl.hpp>
// After weft's, which says what version of OpenCL this is.
#include <clblast.h>
#endif
#ifdef WEFT_BENCHMARK_CUBLAS
#include <cublas_v2.h>
#include <weft/cuda.hpp>
#endif

namespace bench {
namespace {
template <std::floating_point T>
struct product {
  using peer = peers::linear<T>;

  peers::product_shape shape;
  weft::buffer<T> a = whole_numbers<T>(shape.rows, shape.depth, 7),
                  b = whole_numbers<T>(shape.depth, shape.columns, 11);
  weft::buffer<T> own = whole_numbers<T>(shape.rows, shape.columns, 1), other = own;

  void run(const std::string& device, const auto&... epilogue) {
    weft::matmul.on(weft::device(device))(weft::matrix(a, shape.rows, shape.depth),
                                          weft::matrix(b, shape.depth, shape.columns),
                                          weft::matrix(own, shape.rows, shape.columns), epilogue...);
  }
  void run_openblas() { peer::openblas_product(shape, a.read().data(), b.read().data(), other.write().data()); }
  void run_eigen() { peer::eigen_product(shape, a.read().data(), b.read().data(), other.write().data()); }
  void check() const { require(std::ranges::equal(own.read(), other.read()), "matmul"); }

  /// Gives the speed of `ours` over that of the faster peer, each followed by `then`.
  double race_on_cpu(
      algorithm_suite& suite, const std::string& what, const std::function<void()>& ours,
      const std::function<void()>& then = [] {}) {
    const auto took = suite.times({ours, [&] { run_eigen(), then(); }, [&] { run_openblas(), then(); }});
    check();
    suite.note(what, took[0], took[1] < took[2] ? "Eigen" : "OpenBLAS", std::min(took[1], took[2]));
    return std::min(took[1], took[2]) / took[0];
  }
};

template <std::floating_point T>
void time_squares(algorithm_suite& suite, const std::string& type) {
  const int side = suite.length(1024);
  product<T> square{{side, side, side}};
  const std::string what = "`matmul` 1024², " + type;
  suite.targets.at_least(what, square.race_on_cpu(suite, what, [&] { square.run("cpu"); }), 0.9, times);
}

void time_other_shapes(algorithm_suite& suite) {
  const int side = suite.length(1024);
  product<float> square{{side, side, side}};
  const auto bias = whole_numbers<float>(1, side, 13);
  const auto layer = [](auto x, auto offset) { return weft::max(x + offset, 0.0F); };
  const auto race_layer = [&](product<float>& work, const std::string& what) {
    return work.race_on_cpu(
        suite, what, [&] { work.run("cpu", layer, bias); },
        [&] { peers::linear<float>::rectify(work.shape, bias.read().data(), work.other.write().data()); });
  };
  const std::string fused = "`matmul` 1024² with a bias and a ReLU";
  suite.targets.at_least(fused, race_layer(square, fused), 1, times);
  product<float> shallow{{suite.length(4096), side, suite.length(64)}};
  race_layer(shallow, "the same, 4096 × 64 by 64 × 1024");

  product<float> turned{{side, side, side, true, true}};
  turned.race_on_cpu(suite, "`matmul` 1024², both transposed", [&] {
    weft::matmul.on(weft::device("cpu"))(weft::transposed(weft::matrix(turned.a, side, side)),
                                         weft::transposed(weft::matrix(turned.b, side, side)),
                                         weft::matrix(turned.own, side, side));
  });
  for (const auto [rows, columns, depth] : {std::array{64, 64, 64}, {333, 333, 333}, {100'000, 16, 32}}) {
    product<float> work{{suite.length(rows), suite.length(columns), suite.length(depth)}};
    work.race_on_cpu(suite, weft::detail::concat("`matmul` ", rows, " × ", depth, " by ", depth, " × ", columns),
                     [&] { work.run("cpu"); });
  }

  // Idle threads of each spin for a while, so these do not take turns.
  use(all_threads);
  const double own = suite.times({[&] { square.run("cpu"); }})[0];
  peers::use_openblas_threads(static_cast<int>(thread_count()));
  const double other = suite.times({[&] { square.run_openblas(); }})[0];
  square.check();
  suite.targets.at_least("`matmul` 1024², float, all threads", other / own, 0.9, times);
}

/// The speed of weft over that of `peer`, which is given a product of squares.
[[maybe_unused]] double race_on(algorithm_suite& suite, const std::string& device, int usual_side,
                                const std::string& name, const std::function<void(product<float>&, int)>& peer) {
  if (!describe(device)) return unmeasured;
  const int side = suite.length(usual_side);
  product<float> square{{side, side, side}};
  const auto took = suite.times({[&] { square.run(device); }, [&] { peer(square, side); }}, 7);
  square.check();
  suite.note("`matmul` " + std::to_string(usual_side) + "² on " + device, took[0], name, took[1]);
  return took[1] / took[0];
}

double against_clblast([[maybe_unused]] algorithm_suite& suite) {
#ifdef WEFT_BENCHMARK_CLBLAST
  return race_on(suite, "opencl", 1024, "CLBlast", [](product<float>& work, int side) {
    const weft::device device("opencl");
    cl_command_queue queue = weft::opencl::queue_of(device);
    const auto n = static_cast<std::size_t>(side);
    const auto status =
        clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, n, n, n, 1.0F,
                      weft::opencl::read(device, work.a).handle, 0, n, weft::opencl::read(device, work.b).handle, 0, n,
                      0.0F, weft::opencl::write(device, work.other).handle, 0, n, &queue);
    require(status == clblast::StatusCode::kSuccess && clFinish(queue) == CL_SUCCESS, "CLBlast");
  });
#else
  return unmeasured;
#endif
}

/// cuBLAS uses no tensor cores for floats unless it is told to. It counts by columns, so the factors change places.
double against_cublas([[maybe_unused]] algorithm_suite& suite) {
#ifdef WEFT_BENCHMARK_CUBLAS
  cublasHandle_t handle = nullptr;
  const double ratio = race_on(suite, "cuda", 4096, "cuBLAS", [&](product<float>& work, int n) {
    const weft::device device("cuda");
    cudaStream_t stream = weft::cuda::stream_of(device);
    if (handle == nullptr)
      require(
          cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS && cublasSetStream(handle, stream) == CUBLAS_STATUS_SUCCESS,
          "cuBLAS");
    const float one = 1, zero = 0;
    const auto status =
        cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, weft::cuda::read(device, work.b).data, n,
                    weft::cuda::read(device, work.a).data, n, &zero, weft::cuda::write(device, work.other).data, n);
    require(status == CUBLAS_STATUS_SUCCESS && cudaStreamSynchronize(stream) == cudaSuccess, "cuBLAS");
  });
  if (handle != nullptr) cublasDestroy(handle);
  return ratio;
#else
  return unmeasured;
#endif
}
}  // namespace

void time_products(algorithm_suite& suite) {
  time_squares<float>(suite, "float");
  time_squares<double>(suite, "double");
  time_other_shapes(suite);
  suite.targets.at_least("`matmul` on OpenCL against CLBlast", against_clblast(suite), 1, times);
  suite.targets.at_least("`matmul` on CUDA against cuBLAS", against_cublas(suite), 0.8, times);
}
}  // namespace bench
