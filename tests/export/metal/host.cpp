// Runs Metal source on the host, a thread for each of a group's, and binds its arguments as docs/export.md says.
#include "../host.hpp"

#include <barrier>
#include <cstring>
#include <memory>
#include <thread>
#include <tuple>

#include "data.hpp"

// clang-format off
#include <basics.metal>
#include <medley.metal>
#include <pipeline.metal>
#include <pricing.metal>

int with_tax(int price) { return price + price / 10; }

kernel void count_steps(constant uint& first, device int* steps, uint3 thread_in_group) {
  steps[thread_in_group.x] = collatz_steps(first + thread_in_group.x);
}

using shared_pointer = threadgroup ulong*;
#undef device
#undef thread
// clang-format on

namespace {
std::barrier<>* group_barrier = nullptr;

template <class T>
using host_array = std::shared_ptr<std::vector<T>>;

struct bindings {
  template <class T>
  void add(const host_array<T>& array) {
    arrays.push_back(array->data());
  }
  void add(std::nullptr_t) { arrays.push_back(nullptr); }
  void add(const auto& number) {
    size = (size + sizeof(number) - 1) / sizeof(number) * sizeof(number);
    std::memcpy(numbers + size, &number, sizeof(number));
    size += sizeof(number);
  }

  alignas(8) char numbers[256] = {};
  std::size_t size = 0;
  std::vector<void*> arrays;
  std::vector<ulong> shared;
};

/// Gives one thread its parameters, in order.
struct binder {
  template <class Parameter>
  Parameter next() {
    if constexpr (std::is_same_v<Parameter, uint3>) return positions[position++];
    else if constexpr (std::is_same_v<Parameter, shared_pointer>) return (Parameter)given.shared.data();
    else return (Parameter)given.arrays.at(array++);
  }

  bindings& given;
  uint3 positions[4];
  std::size_t position = 0, array = 0;
};

template <class Numbers, class... Parameters>
auto launcher(void (*function)(Numbers&, Parameters...)) {
  return [function](host::launch shape, const auto&... arguments) {
    bindings given;
    (given.add(arguments), ...);
    given.shared.resize((shape.shared_bytes + 7) / 8);
    host::require(sizeof(Numbers) - given.size < alignof(Numbers), "the numbers fill their struct");
    const uint3 size = {shape.group_x, shape.group_y, 1};
    for (unsigned number = 0; number < shape.groups_x; ++number) {
      std::barrier<> all(size.x * size.y);
      group_barrier = &all;
      std::vector<std::jthread> threads;
      for (unsigned rank = 0; rank < size.x * size.y; ++rank)
        threads.emplace_back([&, rank] {
          const uint3 own = {rank % size.x, rank / size.x, 0}, group = {number, 0, 0};
          binder bound{given, {own, group, size, group * size + own}};
          std::apply([&](auto... each) { function(*(Numbers*)given.numbers, each...); },
                     std::tuple<Parameters...>{bound.next<Parameters>()...});
          all.arrive_and_drop();
        });
    }
  };
}

struct metal_device {
  decltype(launcher(::scale)) scale = launcher(::scale);
  decltype(launcher(::fill_int)) fill_int = launcher(::fill_int);
  decltype(launcher(::charge)) charge = launcher(::charge);
  decltype(launcher(::count_steps)) count_steps = launcher(::count_steps);

  template <class T>
  static host_array<T> array(std::vector<T> elements) {
    return std::make_shared<std::vector<T>>(std::move(elements));
  }
  template <class T>
  static std::vector<T> read(const host_array<T>& source) {
    return *source;
  }
};

void run_medley() {
  using namespace samples;
  constexpr int threads = medley_threads, columns = medley_columns;
  const auto output = metal_device::array(std::vector<float>(threads * columns));
  const auto counters = metal_device::array(std::vector<int>(medley_counters, 15));
  const auto total = metal_device::array(std::vector<float>(1));
  launcher(vertex_)({threads / medley_group, medley_group}, metal_device::array(numbers(threads)), long{threads},
                    output, threads, columns, long{columns}, counters, long{medley_counters}, total, 1L, char{-3},
                    0x9e3779b97f4a7c15UL, threads, 1, 1, nullptr);
  print("output", *output), print("counters", *counters), print("total", *total);
}

void run_pipeline() {
  constexpr unsigned rows = samples::pipeline_rows, group_rows = 4096, groups = (rows - 1) / group_rows + 1;
  const auto input = metal_device::array(samples::numbers(rows));
  const auto partials = metal_device::array(std::vector<ulong>(2 * groups));
  launcher(weft_filter_count)({groups, 256}, 0UL, rows, groups, group_rows, input, partials);

  const auto offsets = metal_device::array(std::vector<ulong>());
  ulong count = 0;
  for (unsigned group = 0; group < groups; ++group) offsets->push_back(count), count += (*partials)[2 * group + 1];
  const auto kept = metal_device::array(std::vector<float>(count));
  launcher(weft_filter)({groups, 256}, 0UL, rows, groups, group_rows, input, kept, offsets);
  samples::print("kept", *kept);
}
}  // namespace

void metal::threadgroup_barrier(mem_flags) { group_barrier->arrive_and_wait(); }

int main() {
  metal_device device;
  host::check(device);
  run_medley();
  run_pipeline();
}
