// One where/select/sum pipeline, as a plain loop and then on every device. With --source, it prints the OpenCL kernel.
#include <weft/weft.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>
#include <random>
#include <span>
#include <string>
#include <string_view>

namespace {
constexpr std::size_t rows = std::size_t{1} << 25;
constexpr int threshold = 500, factor = 3, repetitions = 7;

weft::buffer<int> random_numbers() {
  weft::buffer<int> numbers(rows);
  std::minstd_rand random;  // the same data on every run
  std::ranges::generate(numbers.write(), [&] { return static_cast<int>(random() % 1000); });
  return numbers;
}

std::int64_t plain_loop(std::span<const int> numbers) {
  std::int64_t total = 0;
  for (const int x : numbers)
    if (x > threshold) total += std::int64_t{x} * factor;
  return total;
}

struct measurement {
  std::int64_t answer = 0;
  bool steady = true;  ///< whether every run gave that answer
  double first_ms = 0, best_ms = 0;
};

measurement measure(const auto& compute) {
  measurement all;
  for (int run = 0; run < repetitions; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const std::int64_t answer = compute();
    const double ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    if (run == 0) all = {answer, true, ms, ms};
    all.steady = all.steady && answer == all.answer;
    all.best_ms = std::min(all.best_ms, ms);
  }
  return all;
}

void print_row(const std::string& name, const auto& answer, const auto& first, const auto& best, const auto& speedup,
               const std::string& note) {
  std::cout << std::left << std::setw(10) << name << std::right << std::fixed << std::setprecision(1) << std::setw(13)
            << answer << std::setw(10) << first << std::setw(9) << best << std::setw(9) << speedup << "  " << note
            << '\n';
}

int run(bool show_source) {
  const weft::buffer<int> numbers = random_numbers();
  const auto pipeline =
      weft::from(numbers).where([](auto x) { return x > threshold; }).select([](auto x) { return x * factor; });
  if (show_source) std::cout << pipeline.plan(weft::sum()).source(weft::dialect::opencl) << '\n';

  std::cout << "from(numbers).where(x > " << threshold << ").select(x * " << factor << ").sum() over " << rows
            << " integers\n\n";
  print_row("", "answer", "first ms", "best ms", "speedup", "how");
  const measurement plain = measure([&] { return plain_loop(numbers.read()); });
  print_row("plain C++", plain.answer, plain.first_ms, plain.best_ms, 1.0, "a for loop on one thread");

  bool agree = true;
  for (const weft::device& device : weft::devices()) {
    const measurement fused = measure([&] { return pipeline.on(device).sum(); });
    const std::string how = device == weft::device("cpu") ? "a threaded SIMD loop on " : "a generated kernel on ";
    print_row(device.name(), fused.answer, fused.first_ms, fused.best_ms, plain.best_ms / fused.best_ms,
              how + device.description());
    agree = agree && fused.steady && fused.answer == plain.answer;
  }

  std::cout << (agree ? "\nAll the answers are the same.\n" : "\nThe answers DIFFER.\n");
  if (weft::devices().size() > 1) std::cout << "A kernel's first run builds it and copies the data to its device.\n";
  else std::cout << "There is no other device here. Install an OpenCL driver such as PoCL to run a generated kernel.\n";
  return agree ? 0 : 1;
}
}  // namespace

int main(int argc, char** argv) try {
  const bool show_source = argc == 2 && std::string_view(argv[1]) == "--source";
  if (argc == 1 || show_source) return run(show_source);
  std::cerr << "usage: demo [--source]\n";
  return 2;
} catch (const std::exception& failure) {
  std::cerr << "demo: " << failure.what() << '\n';
  return 1;
}
