// 100 products of 32 x 32 matrices, each of which waits for the one before. Each moves every column one place right.
#include <weft/weft.hpp>

#include <numeric>

#include "runtime/race.hpp"
#ifdef WEFT_BENCHMARK_RAW_OPENCL
#include <boost/compute/core.hpp>

#include "peers/opencl_queue.hpp"
#endif

namespace bench {
namespace {
constexpr int side = 32, cells = side * side, products = 100;

constexpr void multiply_cell(weft::thread& t, auto& a, auto& b, auto& c, auto n) {
  auto row = t.global_id.y;
  auto column = t.global_id.x;
  auto dot = t.var(0.0f);
  t.for_(0, n, [&](auto k) { dot += a[row * n + k] * b[k * n + column]; });
  c[row * n + column] = dot;
}

constexpr auto multiply =
    weft::kernel<"multiply">([](weft::thread t, weft::in<float> a, weft::in<float> b, weft::out<float> c,
                                weft::arg<int> n) { multiply_cell(t, a, b, c, n); });

/// Its indices depend on what is in memory, so that only checks on the device can tell whether they are in bounds.
constexpr auto multiply_indirect =
    weft::kernel<"multiply">([](weft::thread t, weft::in<float> a, weft::in<float> b, weft::out<float> c,
                                weft::in<int> n) { multiply_cell(t, a, b, c, n[0]); });

/// How a kernel is given the matrices' side, and all else.
enum class form : std::uint8_t { direct, indirect, by_hand };

struct matrices {
  matrices() {
    std::iota(even.begin(), even.end(), 0.0f);
    for (std::size_t row = 0; row < side; ++row) shift[row * side + (row + 1) % side] = 1;
  }
  std::vector<float> even = std::vector<float>(cells), shift = std::vector<float>(cells);
};

/// What the first cell holds after one chain.
constexpr float first_cell = side - products % side;

class queued_chain {
 public:
  queued_chain(weft::listed_kernel kernel, weft::device device, form how = form::direct)
      : kernel_(kernel), how_(how), queue_(device) {
    (*this)();
    require(even_.read()[0] == first_cell, "a chain in a queue");
  }

  void operator()() {
    weft::event last;
    for (int step = 0; step < products; ++step) last = queue_.submit(plan(step), weft::after(last));
    last.wait();
  }

  [[nodiscard]] weft::plan<void> plan(int step) {
    weft::buffer<float>&from = step % 2 == 0 ? even_ : odd_, &to = step % 2 == 0 ? odd_ : even_;
    const weft::grid threads(side, side);
    return how_ == form::indirect ? kernel_.plan(threads, from, shift_, to, side_)
                                  : kernel_.plan(threads, from, shift_, to, side);
  }

 private:
  weft::listed_kernel kernel_;
  form how_;
  weft::buffer<int> side_{std::vector{side}};
  weft::buffer<float> even_{matrices().even}, odd_ = even_, shift_{matrices().shift};
  weft::queue queue_;
};

/// The peer is the same compiled loop, called with nothing around it. It runs in weft's thread, as the chain's products
/// do, because two cores can differ in speed by more than the whole overhead.
void time_on_cpu(scorecard& card, int rounds) {
  namespace detail = weft::detail;
  queued_chain chain(multiply, weft::device("cpu"));
  const weft::plan<void> plans[] = {chain.plan(0), chain.plan(1)};
  const detail::launch& first = detail::plan_access::work_of(plans[0]).work;
  const detail::host_launch_frame forth(first), back(detail::plan_access::work_of(plans[1]).work);
  const auto bare = [&] {
    for (int step = 0; step < products; ++step) first.what->run(step % 2 == 0 ? forth : back);
  };
  double bare_seconds = 0;
  weft::graph beside;
  beside.host([&] { bare_seconds = seconds_for(bare); });
  std::vector<double> over_there, over_here, product;
  for (int round = 0; round < rounds; ++round) {
    const double here = seconds_for(bare);  // meanwhile weft's thread falls asleep, so the chain pays for waking it
    const double queued = seconds_for(chain);
    beside.run().wait();
    over_there.push_back((queued - bare_seconds) / products);
    over_here.push_back((queued - here) / products);
    product.push_back(bare_seconds / products);
  }
  card.at_most("cpu: overhead of a launch in a chain", median(over_there), 1e-6, duration);
  card.control("the same, with the peer in the thread that submits", duration(median(over_here)));
  card.control("the product itself", duration(median(product)));
}

#ifdef WEFT_BENCHMARK_RAW_OPENCL
/// An in-order queue with no events, and one wait: the least that the API asks for.
class raw_chain {
 public:
  /// A kernel that weft generated takes each array's size, the grid and, if it checks, a place for faults.
  raw_chain(const std::string& source, form how) {
    const compute::context context = queue_.get_context();
    const compute::program program = compute::program::build_with_source(source, context);
    matrices given;
    for (const std::vector<float>* each : {&given.even, &given.even, &given.shift})
      queue_.enqueue_write_buffer(arrays_.emplace_back(context, cells * sizeof(float)), 0, cells * sizeof(float),
                                  each->data());
    queue_.enqueue_write_buffer(arrays_.emplace_back(context, sizeof(side)), 0, sizeof(side), &side);
    for (std::size_t turn = 0; turn < 2; ++turn) {
      compute::kernel& kernel = kernels_.emplace_back(program, "multiply");
      const compute::buffer &from = arrays_[turn], &to = arrays_[1 - turn];
      constexpr cl_long size = cells;
      const compute::buffer no_faults;
      if (how == form::by_hand) kernel.set_args(from, arrays_[2], to, side);
      else if (how == form::direct)
        kernel.set_args(from, size, arrays_[2], size, to, size, side, side, side, 1, no_faults);
      else kernel.set_args(from, size, arrays_[2], size, to, size, arrays_[3], cl_long{1}, side, side, 1, no_faults);
    }
    (*this)();
    queue_.enqueue_read_buffer(arrays_[0], 0, sizeof(float), given.even.data());
    require(given.even[0] == first_cell, "a chain on the raw API");
  }

  void operator()() {
    constexpr std::size_t threads[] = {side, side}, group[] = {side, 8};
    for (std::size_t step = 0; step < products; ++step)
      queue_.enqueue_nd_range_kernel(kernels_[step % 2], 2, nullptr, threads, group);
    queue_.finish();
  }

 private:
  compute::command_queue queue_ = queue_beside_weft();
  std::vector<compute::buffer> arrays_;
  std::vector<compute::kernel> kernels_;
};

void time_on_opencl(scorecard& card, int rounds) {
  const weft::device device("opencl");
  queued_chain checked(multiply, device), unchecked(multiply.with(weft::unchecked), device);
  queued_chain indirect(multiply_indirect, device, form::indirect);
  raw_chain same(multiply.source(weft::dialect::opencl), form::direct);
  raw_chain same_indirect(multiply_indirect.source(weft::dialect::opencl), form::indirect);
  raw_chain by_hand(R"(
    kernel void multiply(global const float* a, global const float* b, global float* c, int n) {
      const int row = get_global_id(1), column = get_global_id(0);
      float dot = 0;
      for (int k = 0; k < n; ++k) dot += a[row * n + k] * b[k * n + column];
      c[row * n + column] = dot;
    })",
                    form::by_hand);
  const std::vector<double> seconds = race({std::ref(checked), std::ref(same), std::ref(unchecked), std::ref(by_hand),
                                            std::ref(indirect), std::ref(same_indirect)},
                                           rounds);
  card.at_most("opencl: time of a chain, to the same kernel on the raw API", seconds[0] / seconds[1], 1.1, times);
  card.at_most("opencl: the same, to a kernel by hand, which checks nothing", seconds[0] / seconds[3], 1.1, times);
  card.at_most("opencl: unchecked, to that kernel", seconds[2] / seconds[3], 1.1, times);
  card.control("with indices from memory, to the same kernel on the raw API", times(seconds[4] / seconds[5]));
  card.control("a product by hand on the raw API", duration(seconds[3] / products));
}
#endif
}  // namespace

void time_chain(scorecard& card, const std::string& device, bool only_checks) {
  const int rounds = only_checks ? 1 : 301;
  if (device == "cpu") return time_on_cpu(card, rounds);
#ifdef WEFT_BENCHMARK_RAW_OPENCL
  if (device == "opencl") return time_on_opencl(card, rounds);
#endif
  queued_chain chain(multiply, weft::device(device));
  card.control(device + ": a product in a chain, with no peer",
               duration(race({std::ref(chain)}, rounds)[0] / products));
}
}  // namespace bench
